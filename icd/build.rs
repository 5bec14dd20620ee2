//! Link options of the driver.

fn main() {
    // The driver's threads run its code for as long as objects live, so `dlclose` must not unmap it.
    if matches!(std::env::var("CARGO_CFG_TARGET_OS").as_deref(), Ok("linux" | "android")) {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
