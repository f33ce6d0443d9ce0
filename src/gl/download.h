#pragma once

#include <memory>
#include <vector>

#include "gl/error_watch.h"
#include "gl/texture.h"
#include "runtime/device.h"

namespace texel::gl {

/// The buffers of a device's unfinished downloads. They go with the device: to delete one later,
/// when another context has taken its place, is an error there.
class PixelBuffers {
 public:
  PixelBuffers() = default;
  PixelBuffers(const PixelBuffers&) = delete;
  PixelBuffers& operator=(const PixelBuffers&) = delete;
  ~PixelBuffers() { glDeleteBuffers(static_cast<GLsizei>(names_.size()), names_.data()); }

  GLuint add();
  void remove(GLuint name);

 private:
  std::vector<GLuint> names_;
};

/// Reads one texture, a layer at a time.
std::unique_ptr<Download> download(std::shared_ptr<plan::Loan> storage, Timing timing,
                                   Bindings& bindings, ErrorWatch& watch,
                                   const std::shared_ptr<PixelBuffers>& buffers);

}  // namespace texel::gl
