#include "simulate/writers.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "simulate/draw.hpp"

namespace bitflock::cli {
namespace {

constexpr std::size_t kChunkBytes = 1 << 16;

// Gathers short pieces of text into large writes.
class Text {
 public:
  explicit Text(Output& output) : output_(output) {}

  template <class Format, class... Args>
  void print(const Format& format, const Args&... args) {
    fmt::format_to(fmt::appender(buffer_), format, args...);
    if (buffer_.size() >= kChunkBytes) flush();
  }

  void flush() {
    output_.write(buffer_.data(), buffer_.size());
    buffer_.clear();
  }

 private:
  Output& output_;
  fmt::memory_buffer buffer_;
};

bool is_table(Written format) { return format == Written::csv || format == Written::tsv; }

char separator_after(std::size_t channel, const Simulation& simulation) {
  if (channel + 1 == simulation.labels.size()) return '\n';
  return simulation.format == Written::tsv ? '\t' : ',';
}

void write_npy_header(const char* type, std::uint64_t rows, std::size_t columns, Output& output) {
  constexpr std::size_t kHeaderBytes = 118;  // After the ten bytes before it, the data start at a multiple of 64.
  const std::string fields =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}), }}", type, rows, columns);
  const unsigned char start[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, kHeaderBytes, 0};
  output.write(start, sizeof start);
  output.print("{:{}}\n", fields, kHeaderBytes - 1);
}

void write_levels(const Simulation& simulation, DrawnStream& stream, std::size_t count, Output& output) {
  const std::size_t channels = simulation.labels.size();
  std::vector<float> levels(count * channels);
  stream.draw_levels(levels.data(), count);
  if (simulation.format == Written::npy) return output.write(levels.data(), levels.size() * sizeof(float));
  Text text(output);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    text.print(FMT_COMPILE("{}{}"), levels[i], separator_after(i % channels, simulation));
  }
  text.flush();
}

void write_bits(const Simulation& simulation, DrawnStream& stream, std::size_t count, Output& output) {
  const std::uint32_t channels = simulation.scenario.channel_count();
  const std::size_t row_bytes = sample_bytes(channels);
  std::vector<std::uint8_t> packed(count * row_bytes);
  stream.draw(packed.data(), count);
  if (simulation.format == Written::bits) return output.write(packed.data(), packed.size());

  const bool table = is_table(simulation.format);
  const std::size_t cell_bytes = table ? 2 : 1;
  const int zero = table ? '0' : 0;
  std::string cells(count * channels * cell_bytes, separator_after(0, simulation));
  char* cell = cells.data();
  for (const std::uint8_t* row = packed.data(); count > 0; --count, row += row_bytes) {
    for (std::uint32_t i = 0; i < channels; ++i, cell += cell_bytes) {
      *cell = static_cast<char>(zero + (row[i / 8] >> i % 8 & 1));
    }
    if (table) cell[-1] = '\n';
  }
  output.write(cells);
}

}  // namespace

void write_truth(const Simulation& simulation, Output& output) {
  Text text(output);
  text.print(FMT_COMPILE("name,label\n"));
  const char* const prefix = is_table(simulation.format) ? "c" : "";
  for (std::size_t i = 0; i < simulation.labels.size(); ++i) {
    text.print(FMT_COMPILE("{}{},{}\n"), prefix, i + 1, int{simulation.labels[i]});
  }
  text.flush();
}

void write_stream(const Simulation& simulation, Output& output) {
  const std::size_t channels = simulation.labels.size();
  if (simulation.format == Written::npy) {
    write_npy_header(simulation.levels ? "<f4" : "|u1", simulation.samples, channels, output);
  } else if (is_table(simulation.format)) {
    for (std::size_t i = 0; i < channels; ++i) output.print("c{}{}", i + 1, separator_after(i, simulation));
  }
  DrawnStream stream(simulation.scenario, simulation.labels, simulation.seed);
  for (std::uint64_t left = simulation.samples == 0 ? UINT64_MAX : simulation.samples; left > 0;) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(left, kChunkBytes / (channels + 1)));
    (simulation.levels ? write_levels : write_bits)(simulation, stream, count, output);
    left -= count;
  }
}

void write_graph(const Simulation& simulation, Output& output) {
  const Scenario& scenario = simulation.scenario;
  const std::size_t nodes = simulation.labels.size();
  if (simulation.format == Written::npy) {
    const std::vector<float> matrix = dense_adjacency(scenario, simulation.labels, simulation.seed);
    write_npy_header("<f4", nodes, nodes, output);
    return output.write(matrix.data(), matrix.size() * sizeof(float));
  }

  const bool weighted = scenario.family != Family::sbm;
  Text text(output);
  if (simulation.format == Written::mtx) {
    // The header needs the count, and drawing the graph twice is cheaper than keeping it.
    std::uint64_t edges = 0;
    for_each_edge(scenario, simulation.labels, simulation.seed, [&](const Edge&) { ++edges; });
    output.print("%%MatrixMarket matrix coordinate {0} symmetric\n{1} {1} {2}\n", weighted ? "real" : "pattern", nodes,
                 edges);
  }
  std::vector<bool> linked(nodes);
  for_each_edge(scenario, simulation.labels, simulation.seed, [&](const Edge& edge) {
    linked[edge.row] = linked[edge.column] = true;
    if (weighted) {
      text.print(FMT_COMPILE("{} {} {}\n"), edge.row + 1, edge.column + 1, edge.weight);
    } else {
      text.print(FMT_COMPILE("{} {}\n"), edge.row + 1, edge.column + 1);
    }
  });
  for (std::size_t node = 0; node < nodes && simulation.format == Written::edges; ++node) {
    if (!linked[node]) text.print(FMT_COMPILE("{}\n"), node + 1);
  }
  text.flush();
}

}  // namespace bitflock::cli
