//! Programs, and their builds for each device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use opencl_sys::{CL_BUILD_ERROR, CL_BUILD_IN_PROGRESS, CL_BUILD_NONE, CL_BUILD_SUCCESS, cl_build_status};
use parking_lot::Mutex;
use scoria_translate::{self as translate, BinaryKind, Il, Object, Options, Outcome, Switches};

use super::executable::Executable;
use super::{Context, Device, Header, compiler};
use crate::error::{Result, contain_panic};

#[repr(C)]
pub struct Program {
    pub header: Header,
    pub context: Arc<Context>,
    pub devices: Vec<Arc<Device>>,
    pub origin: Origin,
    /// One for each device.
    builds: Mutex<Vec<Build>>,
    /// How many kernel objects there are. While there are any, the program cannot be built again.
    pub(super) kernel_count: AtomicUsize,
}

pub enum Origin {
    Source(Vec<u8>),
    /// With the id and the size of each specialisation constant that the module declares.
    Il(Mutex<Il>, Vec<(u32, usize)>),
    /// One for each device.
    Binaries(Vec<Product>),
    Link,
}

#[derive(Clone)]
pub struct Build {
    pub status: cl_build_status,
    pub options: Vec<u8>,
    pub log: String,
    pub product: Option<Product>,
}

#[derive(Clone)]
pub enum Product {
    /// What cannot run until it is linked. That includes an executable's binary that was only loaded.
    Unlinked(Arc<Object>, BinaryKind),
    Linked(Arc<Executable>),
}

impl Product {
    pub fn load(binary: &[u8], device: &Device) -> Result<Self> {
        let loaded =
            Object::from_binary(binary, device.target()).map_err(|reason| error!(CL_INVALID_BINARY, "{reason}"));
        loaded.map(|(object, kind)| Self::Unlinked(Arc::new(object), kind))
    }

    pub fn object(&self) -> &Object {
        match self {
            Self::Unlinked(object, _) => object,
            Self::Linked(executable) => executable.code.object(),
        }
    }

    pub fn kind(&self) -> BinaryKind {
        match self {
            Self::Unlinked(_, kind) => *kind,
            Self::Linked(_) => BinaryKind::Executable,
        }
    }

    pub fn to_binary(&self) -> Vec<u8> {
        self.object().to_binary(self.kind())
    }
}

/// One run of the compiler for one device. It gathers the log of its steps.
pub struct Job<'a> {
    context: &'a Context,
    pub device: &'a Arc<Device>,
    options: &'a Options,
    log: String,
}

impl Job<'_> {
    fn keep_log<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        self.log += &outcome.log;
        outcome.result
    }

    pub fn compile(&mut self, origin: &Origin, headers: &[translate::Header<'_>]) -> Option<Product> {
        let outcome = match origin {
            Origin::Source(source) => compiler::compile(source, headers, self.options, self.device.target()),
            Origin::Il(il, _) => translate::compile_il(&il.lock(), self.options, self.device.target()),
            Origin::Binaries(_) | Origin::Link => return None,
        };
        Some(Product::Unlinked(Arc::new(self.keep_log(outcome)?), BinaryKind::Object))
    }

    pub fn link(&mut self, inputs: &[Product]) -> Option<Product> {
        let objects: Vec<_> = inputs.iter().map(Product::object).collect();
        if self.options.has(Switches::CREATE_LIBRARY) {
            let library = self.keep_log(translate::link_library(&objects, self.options))?;
            return Some(Product::Unlinked(Arc::new(library), BinaryKind::Library));
        }
        let code = self.keep_log(translate::link(&objects, self.options, self.device.target()))?;
        Some(Product::Linked(Arc::new(Executable::new(self.context, self.device.clone(), code))))
    }
}

impl Program {
    pub fn new(context: Arc<Context>, devices: Vec<Arc<Device>>, origin: Origin) -> Arc<Self> {
        let unbuilt = |product| Build { status: CL_BUILD_NONE, options: Vec::new(), log: String::new(), product };
        let builds = match &origin {
            Origin::Binaries(binaries) => binaries.iter().cloned().map(Some).map(unbuilt).collect(),
            _ => vec![unbuilt(None); devices.len()],
        };
        let (header, kernel_count) = (Header::default(), AtomicUsize::new(0));
        Arc::new(Self { header, context, devices, origin, builds: Mutex::new(builds), kernel_count })
    }

    pub fn source(&self) -> Option<&[u8]> {
        match &self.origin {
            Origin::Source(source) => Some(source),
            _ => None,
        }
    }

    pub fn il(&self) -> Option<Arc<[u8]>> {
        match &self.origin {
            Origin::Il(il, _) => Some(il.lock().module.clone()),
            _ => None,
        }
    }

    pub fn index_of(&self, device: &Arc<Device>) -> Result<usize> {
        let index = self.devices.iter().position(|own| Arc::ptr_eq(own, device));
        index
            .ok_or_else(|| error!(CL_INVALID_DEVICE, "the program is not for the device {}", device.description().name))
    }

    pub fn build_for(&self, device: &Arc<Device>) -> Result<Build> {
        Ok(self.builds.lock()[self.index_of(device)?].clone())
    }

    /// For each device, in order.
    pub fn products(&self) -> Vec<Option<Product>> {
        self.builds.lock().iter().map(|build| build.product.clone()).collect()
    }

    /// Those of the devices that have one. There is at least one.
    pub fn executables(&self) -> Result<Vec<Arc<Executable>>> {
        let executable = |product| match product {
            Some(Product::Linked(executable)) => Some(executable),
            _ => None,
        };
        let executables: Vec<_> = self.products().into_iter().filter_map(executable).collect();
        ensure!(!executables.is_empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for any device");
        Ok(executables)
    }

    /// Replaces the builds of `devices` by what `make` gives. Returns the log of the first that fails.
    pub fn build(
        &self,
        devices: &[Arc<Device>],
        (text, options): (&[u8], &Options),
        make: impl Fn(&mut Job<'_>) -> Option<Product>,
    ) -> Result<Option<String>> {
        let indices = devices.iter().map(|device| self.index_of(device)).collect::<Result<Vec<_>>>()?;
        self.begin(&indices, text)?;
        let mut failure = None;
        for (device, index) in devices.iter().zip(indices) {
            let mut job = Job { context: &self.context, device, options, log: String::new() };
            let product = contain_panic(|| Ok(make(&mut job))).unwrap_or_else(|error| {
                job.log += &format!("error: {}\n", error.reason);
                None
            });
            if product.is_none() {
                failure.get_or_insert_with(|| job.log.clone());
            }
            let status = if product.is_some() { CL_BUILD_SUCCESS } else { CL_BUILD_ERROR };
            self.builds.lock()[index] = Build { status, options: text.into(), log: job.log, product };
        }
        Ok(failure)
    }

    /// Notes why a build could not start, where applications look after any failure.
    pub fn refuse_options(&self, devices: &[Arc<Device>], text: &[u8], reason: &str) -> Result<()> {
        let refuse = |job: &mut Job<'_>| {
            job.log = format!("error: {reason}\n");
            None
        };
        self.build(devices, (text, &Options::default()), refuse).map(drop)
    }

    fn begin(&self, indices: &[usize], options: &[u8]) -> Result<()> {
        let mut builds = self.builds.lock();
        let kernels = self.kernel_count.load(Ordering::SeqCst);
        ensure!(kernels == 0, CL_INVALID_OPERATION, "the program still has {kernels} kernel objects");
        let is_busy = indices.iter().any(|&index| builds[index].status == CL_BUILD_IN_PROGRESS);
        ensure!(!is_busy, CL_INVALID_OPERATION, "another thread is building the program");
        for &index in indices {
            builds[index] =
                Build { status: CL_BUILD_IN_PROGRESS, options: options.into(), log: String::new(), product: None };
        }
        Ok(())
    }
}
