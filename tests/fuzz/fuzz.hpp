#pragma once

#include <cmath>
#include <cstdlib>
#include <string_view>

#include "bitflock/moments.hpp"
#include "input/readers.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

inline void require(bool holds) {
  if (!holds) std::abort();
}

// The input's first bytes choose options, and the rest is the file.
class FuzzInput {
 public:
  FuzzInput(const std::uint8_t* data, std::size_t size) : rest_(reinterpret_cast<const char*>(data), size) {}

  unsigned take() {
    if (rest_.empty()) return 0;
    const auto byte = static_cast<unsigned char>(rest_[0]);
    rest_.remove_prefix(1);
    return byte;
  }

  std::string_view rest() const { return rest_; }

  InputOptions take_text_options() {
    const unsigned bits = take();
    InputOptions options;
    options.separator = "\0\0 ;"[bits & 3];
    options.decimal_mark = (bits & 4) != 0 ? ',' : '\0';
    options.skip = bits >> 3 & 1;
    if ((bits & 16) != 0) options.header = bits >> 5 & 1;
    options.skip_bad_rows = (bits & 64) != 0;
    options.undirected = (bits & 128) != 0;
    return options;
  }

 private:
  std::string_view rest_;
};

// Holds a reader to what SampleSink promises.
class CheckedSink final : public SampleSink {
 public:
  void start(Names names) override {
    require(!started_ && names.size() <= kMaxChannels);
    if (names.empty()) throw StopReading();
    for (const std::string& name : names)
      require(!name.empty() && is_utf8(csv_cell(name)) && is_utf8(shortened(name, 5)));
    started_ = true;
    channels_ = names.size();
  }

  void push_bits(const std::uint8_t* samples, std::size_t count) override {
    require(started_);
    if (count != 0) last_byte_ = samples[count * sample_bytes(static_cast<std::uint32_t>(channels_)) - 1];
  }

  void push_values(const double* values) override {
    require(started_);
    for (std::size_t i = 0; i < channels_; ++i) require(std::isnan(values[i]) || std::abs(values[i]) <= kMaxValue);
    // A few bytes of events can stand for millions of empty bins.
    if (++samples_ == 1000) throw StopReading();
  }

 private:
  bool started_ = false;
  std::size_t channels_ = 0;
  std::size_t samples_ = 0;
  volatile std::uint8_t last_byte_ = 0;
};

// The library's own check of symmetry, order and finiteness must pass whatever a reader accepts.
inline void check_graph(const Graph& graph) {
  require(graph.names.empty() || graph.names.size() == graph.nodes());
  if (graph.nodes() > 10'000) return;
  std::vector<std::uint32_t> offsets{0};
  std::vector<std::uint32_t> columns;
  std::vector<float> values;
  std::vector<float> scratch(graph.nodes());
  for (std::uint32_t node = 0; node < graph.nodes(); ++node) {
    const Row row = graph.matrix().row(node, scratch.data());
    for (std::uint32_t entry = 0; entry < row.count; ++entry) {
      columns.push_back(row.column(entry));
      values.push_back(row.values[entry]);
    }
    offsets.push_back(static_cast<std::uint32_t>(columns.size()));
  }
  SparseMatrix matrix;
  require(columns.empty() || matrix.init(offsets.data(), columns.data(), values.data(), graph.nodes()) == Status::ok);
}

// Any outcome is right but a crash, a broken promise, or an exception that is not the command's own.
inline int read_checked(std::string_view bytes, const char* path, const InputOptions& options) {
  Source source(Source::Memory{bytes});
  CheckedSink sink;
  Notes notes;
  try {
    const std::optional<Graph> graph = read_input(source, find_format(source, path, options), options, sink, notes);
    if (graph) check_graph(*graph);
  } catch (const Error& error) {
    require(is_utf8(printable(error.what())));
  } catch (const StopReading&) {
    return 0;
  }
  return 0;
}

}  // namespace bitflock::cli
