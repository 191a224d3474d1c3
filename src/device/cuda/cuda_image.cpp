#include "device/cuda/cuda_image.hpp"

#include <array>
#include <glferry/detail/sampling.hpp>

#include "support/layout.hpp"

namespace glferry::detail {
namespace {

CUDA_TEXTURE_DESC sampler_for(const TextureSpec& spec) {
  const Encoding encoding = format_info(spec.format).encoding;
  const bool as_integers = encoding == Encoding::integer || is_packed(encoding);
  CUDA_TEXTURE_DESC sampler{};
  for (CUaddress_mode& mode : sampler.addressMode) mode = CU_TR_ADDRESS_MODE_CLAMP;
  sampler.filterMode = as_integers ? CU_TR_FILTER_MODE_POINT : CU_TR_FILTER_MODE_LINEAR;
  sampler.mipmapFilterMode = sampler.filterMode;
  sampler.maxMipmapLevelClamp = static_cast<float>(spec.levels - 1);
  sampler.flags = CU_TRSF_NORMALIZED_COORDINATES;
  if (as_integers) sampler.flags |= CU_TRSF_READ_AS_INTEGER;
  if (encoding == Encoding::srgb) sampler.flags |= CU_TRSF_SRGB;
  return sampler;
}

CUDA_MEMCPY3D packed_copy(const TextureSpec& spec, Extent extent) {
  CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_UNIFIED, .dstMemoryType = CU_MEMORYTYPE_UNIFIED};
  copy.WidthInBytes = static_cast<std::size_t>(extent.width) * format_info(spec.format).texel_bytes;
  copy.Height = static_cast<std::size_t>(extent.height);
  copy.Depth = static_cast<std::size_t>(extent.depth);
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes;
  copy.srcHeight = copy.dstHeight = copy.Height;
  return copy;
}

class ImageReplica final : public Replica {
 public:
  ImageReplica(const CudaContext& cuda, const TextureSpec& spec, std::byte* host)
      : cuda_(cuda), spec_(spec), host_(host), array_(create_array()), image_(cuda, spec, array_.get()) {}

  [[nodiscard]] ComputeMemory memory() const override { return {nullptr, image_.levels()}; }

  void load_from_host(ByteRange /*part*/, NativeStream stream) override {
    for (int index = 0; const ImageLevel& level : image_.levels()) {
      copy_to_array(cuda_, level, spec_, level.extent, host_ + level_offset(spec_, index++), stream);
    }
  }

  void store_to_host(ByteRange /*part*/, NativeStream stream) override {
    for (int index = 0; const ImageLevel& level : image_.levels()) {
      copy_from_array(cuda_, host_ + level_offset(spec_, index++), level, spec_, stream);
    }
  }

 private:
  [[nodiscard]] CudaOwner<CUmipmappedArray> create_array() const {
    const CUDA_ARRAY3D_DESCRIPTOR descriptor = array_descriptor(spec_);
    CUmipmappedArray array = nullptr;
    cuda_.call("allocate an array", &Driver::cuMipmappedArrayCreate, &array, &descriptor, spec_.levels);
    return cuda_.own(array, &Driver::cuMipmappedArrayDestroy);
  }

  const CudaContext& cuda_;
  TextureSpec spec_;
  std::byte* host_;
  CudaOwner<CUmipmappedArray> array_;
  CudaImage image_;
};

}  // namespace

CUDA_ARRAY3D_DESCRIPTOR array_descriptor(const TextureSpec& spec) {
  // In the order of `Scalar`.
  constexpr std::array formats{CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_SIGNED_INT8,    CU_AD_FORMAT_UNSIGNED_INT16,
                               CU_AD_FORMAT_SIGNED_INT16,  CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32,
                               CU_AD_FORMAT_HALF,          CU_AD_FORMAT_FLOAT};
  const FormatInfo& info = format_info(spec.format);
  unsigned flags = CUDA_ARRAY3D_SURFACE_LDST;
  if (spec.shape == Shape::array) flags |= CUDA_ARRAY3D_LAYERED;
  if (spec.shape == Shape::cube) flags |= CUDA_ARRAY3D_CUBEMAP;
  return {.Width = static_cast<std::size_t>(spec.width),
          .Height = static_cast<std::size_t>(spec.height),
          .Depth = spec.shape == Shape::plane ? 0 : static_cast<std::size_t>(spec.depth),
          .Format = formats.at(static_cast<std::size_t>(info.scalar)),
          .NumChannels = static_cast<unsigned>(info.scalars),
          .Flags = flags};
}

CudaImage::CudaImage(const CudaContext& cuda, const TextureSpec& spec, CUmipmappedArray levels) : handles_(cuda) {
  bind(spec, levels);
}

void CudaImage::bind(const TextureSpec& spec, CUmipmappedArray levels) {
  const CudaContext& cuda = handles_.cuda;
  handles_.clear();
  const CUDA_TEXTURE_DESC sampler = sampler_for(spec);
  for (int index = 0; index < spec.levels; ++index) {
    ImageLevel& level = handles_.levels.emplace_back(ImageLevel{spec.extent(index)});
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    cuda.call("find a mip level", &Driver::cuMipmappedArrayGetLevel, &resource.res.array.hArray, levels, index);
    level.array = reinterpret_cast<cudaArray*>(resource.res.array.hArray);
    cuda.call("create a surface object", &Driver::cuSurfObjectCreate, &level.surface, &resource);
    if (index == 0 && spec.levels > 1) {
      resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
      resource.res.mipmap.hMipmappedArray = levels;
    }
    cuda.call("create a texture object", &Driver::cuTexObjectCreate, &level.texture, &resource, &sampler, nullptr);
  }
}

void CudaImage::Handles::clear() noexcept {
  for (const ImageLevel& level : levels) {
    if (level.surface != 0) cuda.release(&Driver::cuSurfObjectDestroy, level.surface);
    if (level.texture != 0) cuda.release(&Driver::cuTexObjectDestroy, level.texture);
  }
  levels.clear();
}

void copy_to_array(const CudaContext& cuda, const ImageLevel& target, const TextureSpec& spec, Extent extent,
                   const void* source, NativeStream stream) {
  CUDA_MEMCPY3D copy = packed_copy(spec, extent);
  copy.srcDevice = device_address(source);
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = reinterpret_cast<CUarray>(target.array);
  cuda.call("copy to an array", &Driver::cuMemcpy3DAsync, &copy, stream);
}

void copy_from_array(const CudaContext& cuda, void* target, const ImageLevel& source, const TextureSpec& spec,
                     NativeStream stream) {
  CUDA_MEMCPY3D copy = packed_copy(spec, source.extent);
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = reinterpret_cast<CUarray>(source.array);
  copy.dstDevice = device_address(target);
  cuda.call("copy from an array", &Driver::cuMemcpy3DAsync, &copy, stream);
}

std::unique_ptr<Replica> make_image_replica(const CudaContext& cuda, const TextureSpec& spec, std::byte* host) {
  return std::make_unique<ImageReplica>(cuda, spec, host);
}

}  // namespace glferry::detail
