#include "bitflock/detail/normal.hpp"

#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr float kTailStart = 3.44261986F;
constexpr float kLayerArea = 9.91256304e-3F;

float bell(float x) { return exponential(-0.5F * x * x); }
float exponential_draw(Random& random) { return -logarithm(1 - random.uniform()); }

}  // namespace

void NormalSource::start(const Random& random) {
  random_ = random;
  float height = bell(kTailStart);
  edges_[0] = kLayerArea / height;
  edges_[1] = kTailStart;
  for (std::uint32_t layer = 2; layer < kLayers; ++layer) {
    height += kLayerArea / edges_[layer - 1];
    edges_[layer] = square_root(-2 * logarithm(height));
  }
  edges_[kLayers] = 0;
}

bool NormalSource::accept_overhang(std::uint32_t layer, float& value) {
  if (layer > 0) {
    const float bottom = bell(edges_[layer]);
    return bottom + random_.uniform() * (bell(edges_[layer + 1]) - bottom) < bell(value);
  }
  float excess = 0;
  do {
    excess = exponential_draw(random_) / kTailStart;
  } while (2 * exponential_draw(random_) < square(excess));
  value = value < 0 ? -kTailStart - excess : kTailStart + excess;
  return true;
}

}  // namespace bitflock::detail
