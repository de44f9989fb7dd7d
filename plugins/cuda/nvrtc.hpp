// CUDA C++ through NVRTC. It needs neither a GPU nor the driver.
#pragma once

#include <memory>
#include <string>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/source.hpp>

namespace tenon::cuda {

class NvrtcLibrary;

/// Cheap to copy.
class Nvrtc {
 public:
  /// See NvrtcLibrary::find.
  Nvrtc(const std::string& path, int driver_version);

  /// Names the library and its headers exactly enough for a cache key.
  [[nodiscard]] std::string identity() const;

  /// The intermediate is PTX. The code is a cubin, or that PTX for an architecture (90 for sm_90) that is newer than
  /// this NVRTC. The source's entries are name expressions. The kernels have no slots. It gives up once `interest`
  /// expires.
  [[nodiscard]] sdk::Artifact compile(const sdk::Source& given, int architecture,
                                      const std::weak_ptr<void>& interest) const;

 private:
  [[nodiscard]] sdk::Artifact compile_once(const sdk::Source& given, int architecture,
                                           const std::weak_ptr<void>& interest) const;

  const NvrtcLibrary* library_;
};

}  // namespace tenon::cuda
