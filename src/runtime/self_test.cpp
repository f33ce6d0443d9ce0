#include "runtime/self_test.h"

#include <array>
#include <cmath>

#include "core/error.h"
#include "graph/elementwise.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "host/evaluate.h"
#include "runtime/execute.h"
#include "runtime/plan_cache.h"
#include "runtime/readout.h"
#include "shader/glsl.h"
#include "shader/tiling.h"

namespace texel::plan {
namespace {

using Texel = std::array<Word, 4>;

/// The plan's result is four integers. Each thing under test fills some of their bits.
struct Field {
  const char* name;
  int shift;
  int bits;

  [[nodiscard]] unsigned mask() const { return ((1U << bits) - 1) << shift; }
};

constexpr Field layersField{"float32 layers", 0, 4};
constexpr Field selectionField{"selection past NaN", 4, 3};
constexpr Field halvesField{"float16 textures", 7, 3};
constexpr Field functionsField{"float functions", 10, 8};
constexpr Field productsField{"products of 8-bit weights", 18, 2};
constexpr Field pictureField{"pictures", 20, 8};
constexpr Field integersField{"int32 textures", 28, 4};
constexpr std::array fields{layersField,   selectionField, halvesField,  functionsField,
                            productsField, pictureField,   integersField};

/// glsl/self_test.glsl adds each layer's number to these. Halves could not hold the first.
constexpr Texel firstFloats{8388601, -1234567, 0, 77};
constexpr Texel firstHalves{1, 2, 3, 4};
constexpr Texel firstLevels{0, 77, 170, 248};
constexpr std::array<std::uint8_t, 4> pixel{1, 128, 254, 255};

/// The inputs that reach the device in some other way than a plain upload.
struct Inputs {
  Tensor layers;
  Tensor halves;
  Tensor leastHalf;
  Tensor levels;
  Tensor mask;
  Tensor picture;
};

Tensor layersFrom(const Texel& first, int layers) {
  Buffer elements(4 * layers);
  for (int i = 0; Word& word : elements.as()) {
    word = toWord(first.at(i % 4) + (i >> 2), DType::Float32);
    ++i;
  }
  return constant(std::move(elements), {layers, 4}, DType::Float32);
}

Inputs inputsOnHost(int layers) {
  return {layersFrom(firstFloats, layers),
          layersFrom(firstHalves, layers),
          constant(std::array{0x1p-24F, 0x1p-24F, 0x1p-24F, 0x1p-24F}, {4}),
          layersFrom(firstLevels, 8),
          constant(Texel{1, 0, 1, 0}, {4}, DType::Bool),
          constant(Texel{pixel[0], pixel[1], pixel[2], pixel[3]}, {4})};
}

Tensor resultOf(const Inputs& inputs) {
  const Tensor isRight =
      apply(Operator::Equal, {inputs.layers, layersFrom(firstFloats, inputs.layers.extent(0))});
  const Tensor chosen = select(inputs.mask, constant(std::array{1.F, NAN, 3.F, INFINITY}, {4}),
                               constant(std::array{NAN, 2.F, -INFINITY, 4.F}, {4}));
  const Tensor curve = apply(Operator::Sqrt, {apply(Operator::Exp, {chosen})}) * scalar(25);
  // A texture unit that turns bytes into floats by way of halves is off by a tenth or so.
  const Tensor products =
      matmul(constant(std::array{1.F, 2.F, 3.F, 4.F, 5.F, 6.F, 7.F, 8.F}, {1, 8}), inputs.levels);
  const Tensor error = products - (layersFrom(firstLevels, 1) * scalar(36) + scalar(168));
  const Tensor isClose = apply(Operator::Less, {apply(Operator::Abs, {error}), scalar(0.01)});
  const std::array values{sum(cast(isRight, DType::Float32), {0}),
                          chosen,
                          slice(inputs.halves, 0, 0, 1) * inputs.leastHalf * scalar(0x1p24),
                          curve,
                          isClose,
                          inputs.picture,
                          constant(Texel{7, -8, 1, -1}, {4})};
  Tensor result = scalar(0, DType::Int32);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Tensor weight = scalar(1 << fields.at(i).shift, DType::Int32);
    result = result + cast(values.at(i), DType::Int32) * weight;
  }
  return result;
}

unsigned wrongBitsOf(Download& download, const Tensor& expected) {
  const std::span<const Word> right = host::evaluate(expected.node).as();
  Word wrong = 0;
  download.finish([&](int index, std::span<const Word> words) {
    for (const Word word : words) wrong |= word ^ right[index++];
  });
  return static_cast<unsigned>(wrong);
}

}  // namespace

/// One run with the device's present features.
class SelfTest::Attempt {
 public:
  explicit Attempt(Device& device) : device_(device), targets_(device.features.targets) {
    const auto layered = [&](Format format) {
      return device.allocate({4 * targets_, 4, targets_, format}, Fit::Close);
    };
    storeOnDevice(*inputs_.layers.node, layered(Format::Float32));
    const auto upload = [&](const Tensor& tensor, Format format) {
      const StorageRef storage =
          device.allocate({tensor.size(), 4, 1, format, Mapping::Plain}, Fit::Close);
      storage->grid.step = 1;
      device.upload(*storage, *tensor.node->host());
      storeOnDevice(*tensor.node, storage);
    };
    if (device.features.storesHalves) storeOnDevice(*inputs_.halves.node, layered(Format::Float16));
    upload(inputs_.leastHalf, device.features.storesHalves ? Format::Float16 : Format::Float32);
    upload(inputs_.levels, device.features.storesGrids ? Format::Grid8 : Format::Float32);
    upload(inputs_.mask, Format::Int8);
    storeOnDevice(*inputs_.picture.node, device.copyPixel(pixel));

    const Options options{.profile = profileNamed("software"), .verifies = false};
    plan_ = PlanCache(device).planFor({subgraph_, needsOfTargets(subgraph_), options});
    filler_ = device.program(text("#version 300 es\n#define Texel vec4\n#define TILE ", targets_,
                                  "\n#define FOR_TILE(body) ", shader::unrolledLoop("i", targets_),
                                  "\n", shader::glslFile("self_test")));
    filler_->startLinking();
    readout_->startLinking();
    plan_->startLinking();
  }

  [[nodiscard]] bool isDrawn() const { return buffered_[0] != nullptr; }
  [[nodiscard]] bool isLinked() const {
    return filler_->isLinked() && readout_->isLinked() &&
           plan_->dispatches.back().program->isLinked();
  }

  void draw(Timing timing) {
    // Any answer from the driver would wait for the draws before it.
    readout_->awaitLinking();
    for (const Dispatch& each : plan_->dispatches) each.program->awaitLinking();
    fill(inputs_.layers, firstFloats);
    fill(inputs_.halves, firstHalves);
    execute(*plan_, subgraph_, device_);
    buffered_ = {device_.download(result_.node->device(), timing),
                 device_.download(inputs_.layers.node->device(), timing)};
    device_.sendDownloads(timing);
  }

  /// The bits that differ from the host's, in a direct read.
  unsigned wrongBits() {
    return wrongBitsOf(*device_.download(result_.node->device(), Timing::Blocking),
                       resultOf(inputsOnHost(targets_)));
  }

  /// Whether the same comes through a readout and a buffer.
  bool readsBuffers() try {
    return wrongBitsOf(*buffered_[0], resultOf(inputsOnHost(targets_))) == 0 &&
           wrongBitsOf(*buffered_[1], layersFrom(firstFloats, targets_)) == 0;
  } catch (const Error&) {
    return false;
  }

 private:
  void fill(const Tensor& tensor, const Texel& first) {
    const StorageRef storage = tensor.node->device();
    if (!storage) return;
    device_.draw({*filler_, first, {}, {&storage, 1}, {0, targets_}, 0, targets_, 1});
  }

  Device& device_;
  int targets_;
  Inputs inputs_ = inputsOnHost(targets_);
  Tensor result_ = resultOf(inputs_);
  Subgraph subgraph_{{&result_.node, 1}, &Node::isLeaf};
  std::shared_ptr<const Executable> plan_;
  std::shared_ptr<GpuProgram> filler_;
  std::shared_ptr<GpuProgram> readout_ = readoutProgram(device_);
  std::array<std::unique_ptr<Download>, 2> buffered_;
};

SelfTest::SelfTest(Device& device) : device_(&device) {}
SelfTest::~SelfTest() = default;

void SelfTest::finish() {
  while (!isDone_) advance(Timing::Unfenced);
}

void SelfTest::advance(Timing timing) {
  try {
    if (!attempt_) {
      attempt_ = std::make_unique<Attempt>(*device_);
    } else if (!attempt_->isDrawn()) {
      if (timing == Timing::Unfenced || attempt_->isLinked()) attempt_->draw(timing);
    } else if (const unsigned wrong = attempt_->wrongBits()) {
      std::string names;
      for (const Field& field : fields) {
        if (wrong & field.mask()) append(names, names.empty() ? "" : ", ", field.name);
      }
      stepDown(wrong, text("this device gives wrong results for ", names));
    } else {
      device_->features.readsBuffers = attempt_->readsBuffers();
      attempt_.reset();
      isDone_ = true;
    }
  } catch (const Error& error) {
    // Any of the features may be what the driver refused.
    stepDown(~0U, error.what());
  }
}

void SelfTest::stepDown(unsigned wrongBits, const std::string& reason) {
  attempt_.reset();
  Features& features = device_->features;
  // The cheapest to do without comes first.
  if (wrongBits & pictureField.mask() && features.blits) {
    features.blits = false;
  } else if (wrongBits & halvesField.mask() && features.storesHalves) {
    features.storesHalves = false;
  } else if (wrongBits & productsField.mask() && features.storesGrids) {
    features.storesGrids = false;
  } else if (wrongBits & layersField.mask() && features.targets > 1) {
    features.layers = features.targets /= 2;
  } else {
    failure_ = reason;
    isDone_ = true;
  }
}

}  // namespace texel::plan
