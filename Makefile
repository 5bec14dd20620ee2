# Each target first installs the Debian or Ubuntu packages that it lacks, or names them on other systems.

export PATH := $(PATH):$(HOME)/.cargo/bin
BUILT := $(or $(CARGO_TARGET_DIR),target)

.PHONY: build demo test lint applications

build:
	@scripts/prerequisites.sh build
	cargo build --release --locked

demo:
	@scripts/prerequisites.sh build run
	cargo build --release --locked
	$(BUILT)/release/scoria demo

# The tests load the driver through the ICD loader, and `cargo test` alone does not build it.
test:
	@scripts/prerequisites.sh build run test examples
	cargo build --workspace --locked
	cargo test --workspace --locked --no-fail-fast

lint:
	@scripts/prerequisites.sh build examples lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck .ci/run scripts/*.sh
	pyflakes3 examples/python tests/src/bin/applications
	mypy --disallow-untyped-defs --ignore-missing-imports --follow-imports=skip --cache-dir $(BUILT)/mypy examples/python
	cc -fsyntax-only -std=c11 -Wall -Wextra -Wpedantic -Werror examples/c/*.c
	javac -Xlint:all,-path -Werror -cp /usr/share/java/lwjgl.jar -d $(BUILT)/java examples/java/*.java

applications:
	@scripts/prerequisites.sh build run examples clinfo clpeak clblast-tests hashcat ffmpeg darktable \
		python3-opencv python3-pytest python-pyopencl-doc
	cargo build --workspace --release --locked
	$(BUILT)/release/applications
