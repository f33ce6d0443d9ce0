// Reads the JSON that `tune` gives. Apps store it, so each version has to stay readable.
#include <emscripten/bind.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "bindings/arrays.h"
#include "bindings/guard.h"
#include "core/error.h"
#include "ir/options.h"

namespace texel::bindings {
namespace {

using emscripten::val;
using Json = nlohmann::json;

constexpr int tuningVersion = 1;
constexpr int mostCharacters = 1 << 22;
constexpr int mostChoices = 10000;
constexpr int longestName = 200;

/// Takes a tuning's fields from the parser's events, and passes over all else. A whole document
/// could take fifty times the size of its text, on a heap that never shrinks.
class Reader final : public Json::json_sax_t {
 public:
  bool null() override { return take(nullptr); }
  bool boolean(bool value) override { return take(value); }
  bool number_integer(std::int64_t value) override { return take(value); }
  bool number_unsigned(std::uint64_t value) override { return take(value); }
  bool number_float(double value, const std::string&) override { return take(value); }
  bool string(std::string& value) override { return take(value); }
  bool binary(Json::binary_t&) override { return take(nullptr); }
  bool start_object(std::size_t) override { return enter(Json::object()); }
  bool start_array(std::size_t) override { return enter(Json::array()); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string& name) override {
    if (depth_ == inTuning) field_ = name;
    if (depth_ == inChoice) fieldOfChoice_ = name;
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    // The message ends with the faulty token, however long that is.
    fail("the text is not JSON (", std::string_view(error.what()).substr(0, 200), ")");
  }

  Json version;
  Json renderer;
  /// None if they are no array, or too many.
  std::optional<std::vector<plan::Pick>> choices;

 private:
  static constexpr int inTuning = 1;
  static constexpr int inChoices = 2;
  static constexpr int inChoice = 3;

  bool take(const Json& value) {
    if (depth_ == inTuning && field_ == "version") version = value;
    if (depth_ == inTuning && field_ == "renderer") renderer = value;
    if (field_ != "choices") return true;
    if (depth_ == inTuning) {
      choices.reset();
      if (value.is_array()) choices.emplace();
    } else if (choices && depth_ == inChoices) {
      fieldOfChoice_.clear();
      choices->emplace_back();
      if (choices->size() > mostChoices) choices.reset();
    } else if (choices && depth_ == inChoice && value.is_string()) {
      if (fieldOfChoice_ == "work") value.get_to(choices->back().work);
      if (fieldOfChoice_ == "schedule") value.get_to(choices->back().schedule);
    }
    return true;
  }

  bool enter(const Json& container) {
    take(container);
    ++depth_;
    return true;
  }

  bool leave() {
    --depth_;
    return true;
  }

  int depth_ = 0;
  std::string field_;
  std::string fieldOfChoice_;
};

bool isName(const std::string& name) {
  const auto isPrintable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  return !name.empty() && name.size() <= longestName && std::ranges::all_of(name, isPrintable);
}

val picksOf(const std::optional<std::vector<plan::Pick>>& choices) {
  if (!choices) fail(R"("choices" must be an array of at most )", mostChoices);
  val picks = val::array();
  for (int index = 0; const auto& [work, schedule] : *choices) {
    require(isName(work) && isName(schedule), "choice ", index++,
            R"( lacks a valid "work" or "schedule")");
    val pick = val::array();
    pick.call<void>("push", stringOf(work), stringOf(schedule));
    picks.call<void>("push", pick);
  }
  return picks;
}

/// Gives js/module/bindings.ts's `StoredTuning`.
val readTuning(const val& json) {
  require(json["length"].as<int>() <= mostCharacters, "the text has more than ", mostCharacters,
          " characters");
  Reader reader;
  Json::sax_parse(textOf(json), &reader);
  require(reader.version.is_number() && reader.renderer.is_string(),
          R"(expected what tune() gave, with its "version" and "renderer")");
  const auto version = reader.version.get<double>();
  val tuning = val::object();
  tuning.set("version", version);
  tuning.set("renderer", stringOf(reader.renderer.get<std::string>()));
  if (version == tuningVersion) tuning.set("picks", picksOf(reader.choices));
  return tuning;
}

}  // namespace

EMSCRIPTEN_BINDINGS(tuning) {
  emscripten::constant("tuningVersion", tuningVersion);
  emscripten::function("readTuning", guarded<&readTuning>);
}

}  // namespace texel::bindings
