//! Images and samplers, which are the only descriptors.

use scoria_ir::{ImageAccess, ImageOp, ImageShape, ImageType, MemoryModel, Sharing, Texel, Type, Value};
use spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, Op as Code, StorageClass};

use crate::module::Id;
use crate::{Declaration, Emitter};

/// A format must suit the kind of texel. Where it does not, OpenCL leaves the access undefined, and any that does will
/// serve. SPIR-V numbers the formats of each kind in one run.
fn format_for(texel: Texel, declared: u8) -> ImageFormat {
    let suitable = match texel {
        Texel::Float => ImageFormat::Rgba32f..=ImageFormat::R8Snorm,
        Texel::Signed => ImageFormat::Rgba32i..=ImageFormat::R8i,
        Texel::Unsigned => ImageFormat::Rgba32ui..=ImageFormat::R8ui,
    };
    let format = ImageFormat::from_u32(declared.into());
    format.filter(|format| *format == ImageFormat::Unknown || suitable.contains(format)).unwrap_or(*suitable.start())
}

impl Emitter<'_> {
    /// An image that is used with two kinds of texel has two variables at one binding.
    pub(crate) fn image(&mut self, value: Value, op: ImageOp, (binding, texel): (u32, Texel), sharing: Sharing) {
        let args = &self.body[value].args;
        let &(_, declared, format) =
            self.layout.images.iter().find(|image| image.0 == binding).expect("the image is declared");
        let format = format_for(texel, format);
        let component = match texel {
            Texel::Float => self.module.ty(Type::F32),
            Texel::Unsigned => self.module.ty(Type::I32),
            Texel::Signed => self.module.shared_type(Code::TypeInt, &[32, 1]),
        };
        let texel_type = self.module.shared_type(Code::TypeVector, &[component, 4]);
        let image_type = self.image_type(declared, component, format);
        let is_fenced = |model| sharing == Sharing::Fenced && self.layout.memory_model == model;
        let non_private = is_fenced(MemoryModel::Vulkan).then_some(ImageOperands::NON_PRIVATE_TEXEL.bits());
        let is_coherent = is_fenced(MemoryModel::Glsl);
        let variable = self.declare(Declaration::Image(binding, texel), |emitter| {
            let variable = emitter.descriptor(binding, image_type);
            if declared.access == ImageAccess::WriteOnly {
                emitter.module.decorate(variable, Decoration::NonReadable, &[]);
            }
            if is_coherent {
                emitter.module.decorate(variable, Decoration::Coherent, &[]);
            }
            variable
        });
        let mut operands = vec![self.module.compute(Code::Load, image_type, &[variable]), self.id(args[0])];
        let code = match op {
            ImageOp::Write => {
                let mut data = self.id(args[1]);
                if texel == Texel::Signed {
                    data = self.module.compute(Code::Bitcast, texel_type, &[data]);
                }
                operands.extend([data].into_iter().chain(non_private));
                return self.module.statement(Code::ImageWrite, &operands);
            }
            ImageOp::Sample => {
                let sampler = self.body.as_constant(args[1]).expect("a sampler's binding is constant");
                operands[0] = self.sampled_image(operands[0], image_type, sampler as u32);
                operands.extend([ImageOperands::LOD.bits(), self.module.constant(Type::F32, 0)]);
                Code::ImageSampleExplicitLod
            }
            _ if declared.access != ImageAccess::ReadOnly => {
                if format == ImageFormat::Unknown {
                    self.module.require(Capability::StorageImageReadWithoutFormat);
                }
                operands.extend(non_private);
                Code::ImageRead
            }
            _ if declared.shape == ImageShape::LineBuffer => Code::ImageFetch,
            _ => {
                operands.extend([ImageOperands::LOD.bits(), self.module.word(0)]);
                Code::ImageFetch
            }
        };
        if texel == Texel::Signed {
            let signed = self.module.compute(code, texel_type, &operands);
            self.define(value, Code::Bitcast, &[signed]);
        } else {
            self.define(value, code, &operands);
        }
    }

    fn image_type(&mut self, image: ImageType, component: Id, format: ImageFormat) -> Id {
        use ImageShape::*;
        let is_storage = image.access != ImageAccess::ReadOnly;
        let (dimensions, [of_sampled, of_storage]) = match image.shape {
            Line | LineArray => (Dim::Dim1D, [Capability::Sampled1D, Capability::Image1D]),
            LineBuffer => (Dim::DimBuffer, [Capability::SampledBuffer, Capability::ImageBuffer]),
            Plane | PlaneArray | PlaneDepth | PlaneArrayDepth => (Dim::Dim2D, [Capability::Shader; 2]),
            Volume => (Dim::Dim3D, [Capability::Shader; 2]),
        };
        self.module.require(of_sampled);
        if is_storage {
            self.module.require(of_storage);
            self.module.require(match format {
                ImageFormat::Unknown => Capability::StorageImageWriteWithoutFormat,
                _ => Capability::StorageImageExtendedFormats,
            });
        }
        let is_array = matches!(image.shape, LineArray | PlaneArray | PlaneArrayDepth);
        let usage = 1 + u32::from(is_storage);
        let operands = [component, dimensions as u32, 0, is_array.into(), 0, usage, format as u32];
        self.module.shared_type(Code::TypeImage, &operands)
    }

    fn sampled_image(&mut self, image: Id, image_type: Id, binding: u32) -> Id {
        let sampler_type = self.module.shared_type(Code::TypeSampler, &[]);
        let variable = self.declare(Declaration::Sampler(binding), |emitter| emitter.descriptor(binding, sampler_type));
        let sampler = self.module.compute(Code::Load, sampler_type, &[variable]);
        let combined = self.module.shared_type(Code::TypeSampledImage, &[image_type]);
        self.module.compute(Code::SampledImage, combined, &[image, sampler])
    }

    fn descriptor(&mut self, binding: u32, ty: Id) -> Id {
        let variable = self.module.variable(StorageClass::UniformConstant, ty);
        self.module.decorate(variable, Decoration::DescriptorSet, &[0]);
        self.module.decorate(variable, Decoration::Binding, &[binding]);
        variable
    }
}
