#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

namespace texel::plan {

/// A device's programs by their source. `Linked` is its kind of `GpuProgram`, which keeps the
/// source.
template <typename Linked>
class ProgramCache {
 public:
  /// Past this many, the programs that no plan uses are deleted.
  static constexpr int capacity = 512;

  /// A new program is made from the source and the `arguments`.
  std::shared_ptr<Linked> programFor(const std::string& source, auto&... arguments) {
    if (const auto found = programs_.find(source); found != programs_.end()) return found->second;
    if (size() >= capacity) {
      std::erase_if(programs_, [](const auto& entry) { return entry.second.use_count() == 1; });
    }
    auto program = std::make_shared<Linked>(source, arguments...);
    programs_.emplace(program->source(), program);
    return program;
  }

  [[nodiscard]] int size() const { return static_cast<int>(programs_.size()); }

 private:
  std::unordered_map<std::string_view, std::shared_ptr<Linked>> programs_;
};

}  // namespace texel::plan
