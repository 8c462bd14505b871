// Uses its own Eigen, with the heap, exceptions and other settings, beside the library's.

#include <Eigen/Core>
#include <bitflock/detector.hpp>
#include <bitflock/matrix.hpp>
#include <stdexcept>

namespace {

constexpr bitflock::Config kConfig{12, 2, bitflock::Input::graph};
bitflock::Storage<kConfig> storage;

void require(bitflock::Status status) {
  if (status != bitflock::Status::ok) throw std::runtime_error(describe(status));
}

}  // namespace

int main() try {
  Eigen::MatrixXf cliques = Eigen::MatrixXf::Zero(12, 12);
  cliques.topLeftCorner(5, 5).setOnes();
  cliques.bottomRightCorner(7, 7).setOnes();

  bitflock::DenseMatrix graph;
  bitflock::Detector detector;
  require(graph.init(cliques.data(), kConfig.channels));
  require(detector.init(storage));
  require(detector.set_graph(graph));
  require(detector.solve());
  for (std::uint32_t node = 0; node < kConfig.channels; ++node) {
    if ((detector.channel(node).group == detector.channel(0).group) != (node < 5)) return 1;
  }
  return 0;
} catch (const std::runtime_error&) {
  return 2;
}
