# Each target first installs the Debian or Ubuntu packages that it lacks, or names them on other systems.

export PATH := $(PATH):$(HOME)/.cargo/bin
BUILT := $(or $(CARGO_TARGET_DIR),target)

.PHONY: build demo test lint

build:
	@scripts/prerequisites.sh build
	cargo build --release --locked

demo:
	@scripts/prerequisites.sh build run
	cargo build --release --locked
	$(BUILT)/release/scoria demo

# The tests load the driver through the ICD loader, and `cargo test` alone does not build it.
test:
	@scripts/prerequisites.sh build run test
	cargo build --workspace --locked
	cargo test --workspace --locked --no-fail-fast

lint:
	@scripts/prerequisites.sh build lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck .ci/run scripts/*.sh
