//! Finds the built driver, and gives a test a context and a queue on it, under the Vulkan validation layers.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Once;
use std::{env, fs};

use scoria_client::{Context, Device, Kernel, Memory, Platform, Pod, Program, Queue};

/// The driver that Cargo built into the same folder as this program, or into the one above.
pub fn driver_path() -> PathBuf {
    let name = format!("{}scoria{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
    let program = env::current_exe().expect("the test program's path");
    let folders = program.ancestors().skip(1).take(2).filter(|folder| !folder.ends_with("deps"));
    let found = folders.map(|folder| folder.join(&name)).find(|path| path.exists());
    found.unwrap_or_else(|| panic!("{name} is not beside {}: run `cargo build` first", program.display()))
}

/// Points the ICD loader at the built driver, and makes a validation error abort the process. It must come before the
/// first OpenCL call. `OCL_ICD_VENDORS` and `SCORIA_VALIDATE` are left alone if they are set.
pub fn use_built_driver() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // A folder of `.icd` files is what both ocl-icd and the Khronos loader take.
        let (vendors, cache) = (driver_path().with_file_name("vendors"), driver_path().with_file_name("test-cache"));
        fs::create_dir_all(&vendors).expect("a folder beside the driver");
        let entry = tempfile::NamedTempFile::new_in(&vendors).expect("a file beside the driver");
        fs::write(&entry, format!("{}\n", driver_path().display())).expect("a file beside the driver");
        entry.persist(vendors.join("scoria.icd")).expect("a file beside the driver");
        let defaults = [
            ("OCL_ICD_VENDORS", vendors.into_os_string()),
            ("SCORIA_VALIDATE", "abort".into()),
            ("XDG_CACHE_HOME", cache.into_os_string()),
        ];
        for (name, value) in defaults.into_iter().filter(|(name, _)| env::var_os(name).is_none()) {
            // SAFETY: only the loader and the drivers read the environment from C, and none is loaded yet.
            unsafe { env::set_var(name, value) };
        }
    });
}

/// The loader's first platform: the built driver, unless `OCL_ICD_VENDORS` names another.
pub fn platform() -> Platform {
    use_built_driver();
    *Platform::all().unwrap().first().expect("no OpenCL platform: is a Vulkan driver installed?")
}

/// Runs the calling test's body in a process of its own with these settings, since the driver reads them once.
pub fn isolated(settings: &[(&str, &str)], body: impl FnOnce()) {
    isolated_output(settings, body);
}

/// The same, and gives the process's standard output and error. In that process itself, it gives nothing.
pub fn isolated_output(settings: &[(&str, &str)], body: impl FnOnce()) -> Option<(String, String)> {
    const MARK: &str = "SCORIA_TEST_IS_ISOLATED";
    if env::var_os(MARK).is_some() {
        body();
        return None;
    }
    let thread = std::thread::current();
    let test = thread.name().expect("the test harness names a thread after its test");
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([test, "--exact", "--nocapture"]).env(MARK, "1").envs(settings.iter().copied());
    let output = command.output().unwrap();
    let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && printed.contains("1 passed"), "{}\n{printed}\n{errors}", output.status);
    Some((printed.into(), errors.into()))
}

/// The first device, with a context and an in-order queue.
pub struct Fixture {
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
}

impl Fixture {
    #[expect(clippy::new_without_default, reason = "it opens a device")]
    pub fn new() -> Self {
        Self::on(*platform().devices().unwrap().first().expect("no device: SCORIA_LOG=1 says why"))
    }

    pub fn on(device: Device) -> Self {
        let context = Context::new(&[device]).unwrap();
        let queue = Queue::new(&context, device, 0).unwrap();
        Self { device, context, queue }
    }

    pub fn program(&self, source: &str) -> Program {
        Program::built(&self.context, source, "").unwrap()
    }

    pub fn kernel(&self, source: &str, name: &str) -> Kernel {
        self.program(source).kernel(name).unwrap()
    }

    pub fn buffer<T: Pod>(&self, data: &[T]) -> Memory {
        Memory::from_slice(&self.context, data).unwrap()
    }

    pub fn read<T: Pod>(&self, buffer: &Memory) -> Vec<T> {
        self.queue.read(buffer).unwrap()
    }
}
