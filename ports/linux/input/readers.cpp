#include "input/readers.hpp"

#include <cmath>
#include <filesystem>

#include "bitflock/accumulator.hpp"
#include "input/snapshot_file.hpp"
#include "input/table.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

void read_bits(Source& source, const InputOptions& options, SampleSink& sink) {
  if (options.channels == 0) throw UsageError("packed bits need --channels");
  check_channel_count(options.channels);
  const std::size_t bytes = sample_bytes(options.channels);
  const auto check_whole = [&](std::uint64_t size) {
    if (size % bytes == 0) return;
    throw Error("{} are not a whole number of {}-byte samples; check --channels", counted(size, "byte"), bytes);
  };
  check_whole(source.size().value_or(0));
  sink.start(numbered_names(options.channels));
  do {
    const std::string_view buffered = source.buffered();
    const std::size_t count = buffered.size() / bytes;
    source.consume(count * bytes);
    sink.push_bits(reinterpret_cast<const std::uint8_t*>(buffered.data()), count);
  } while (source.fill());
  check_whole(source.position() + source.buffered().size());
}

std::optional<Graph> read_table(Source& source, const InputOptions& options, SampleSink& sink, Notes& notes) {
  Table table(source, options, notes);
  if (options.layout == Layout::automatic && is_labelled_matrix(table)) {
    notes.emplace_back("read the table as a matrix, since its rows and columns have the same names (see --layout)");
    return read_matrix_table(table);
  }
  switch (options.layout) {
    case Layout::channels: read_channel_rows(table, sink); break;
    case Layout::long_table:
    case Layout::events: read_long_table(table, sink); break;
    default: read_wide_table(table, sink);
  }
  return std::nullopt;
}

void refuse_foreign(std::string_view start) {
  static constexpr std::pair<std::string_view, const char*> kForeign[] = {
      {"\x1F\x8B", "compressed; pipe it through zcat"},
      {"PK\x03\x04", "a zip archive, as .xlsx and .npz files are; export it as CSV or .npy"},
      {"\xD0\xCF\x11\xE0", "a spreadsheet; export it as CSV"},
      {"\xFF\xFE", "UTF-16; pipe it through `iconv -f utf-16 -t utf-8`"},
      {"\xFE\xFF", "UTF-16; pipe it through `iconv -f utf-16 -t utf-8`"}};
  for (const auto& [magic, advice] : kForeign) {
    if (starts_with(start, magic)) throw Error("the input is {}", advice);
  }
}

Format guess_format(Source& source, const std::string& path, const InputOptions& options) {
  if (options.format != Format::automatic) return options.format;
  const std::string extension = ascii_lower(std::filesystem::path(path).extension().string());
  if (extension == ".bits" || (options.channels != 0 && extension.empty())) return Format::bits;

  const std::string_view start = source.peek(17);
  if (starts_with(start, "\x93NUMPY")) return Format::npy;
  if (begins_as_snapshot(start)) return Format::snapshot;
  if (ascii_lower(start).find("%%matrixmarket") != std::string::npos) return Format::matrix_market;
  if (!source.is_serial()) refuse_foreign(start);
  if (is_one_of(extension, ".edges .edgelist .el")) return Format::edges;
  if (is_one_of(extension, ".mtx .mm")) return Format::matrix_market;
  if (extension == ".npy") return Format::npy;
  return extension == ".snapshot" ? Format::snapshot : Format::table;
}

// An option that is silently ignored gives another result than the user believes they have.
void check_options_apply(Format format, const InputOptions& options) {
  const auto require = [](bool given, bool applies, const char* option) {
    if (given && !applies) throw UsageError("{} does not apply to this format of input (see --format)", option);
  };
  const bool table = format == Format::table;
  const bool cells = table || (format == Format::npy && options.layout != Layout::matrix);
  const bool text = table || format == Format::edges;
  const bool array_layout = options.layout <= Layout::channels || options.layout == Layout::matrix;
  require(options.channels != 0, format == Format::bits, "--channels");
  require(options.layout != Layout::automatic, table || (format == Format::npy && array_layout), "--layout");
  require(!options.columns.empty() || !options.ignore.empty(), cells, "--columns or --ignore");
  require(!options.on.empty() || !options.off.empty() || !options.missing.empty(), cells, "--on, --off or --missing");
  require(!options.time_column.empty() || !options.name_column.empty(), table, "--time-column or --name-column");
  require(options.skip != 0 || options.header || options.skip_bad_rows, text, "--skip, --header or --skip-bad-rows");
  require(options.separator != 0 || options.decimal_mark != 0, text, "--separator or --decimal");
}

}  // namespace

Format find_format(Source& source, const std::string& path, const InputOptions& options) {
  const Format format = guess_format(source, path, options);
  check_options_apply(format, options);
  return format;
}

std::optional<Graph> read_input(Source& source, Format format, const InputOptions& options, SampleSink& sink,
                                Notes& notes) {
  if (format == Format::edges || format == Format::matrix_market || options.layout == Layout::matrix) {
    return read_matrix(source, format, options, notes);
  }
  if (format == Format::npy) return read_npy(source, options, sink, notes);
  if (format == Format::table) return read_table(source, options, sink, notes);
  read_bits(source, options, sink);
  return std::nullopt;
}

Graph read_matrix(Source& source, Format format, InputOptions options, Notes& notes) {
  options.layout = Layout::matrix;
  if (format == Format::edges) return read_edges(source, options, notes);
  if (format == Format::matrix_market) return read_matrix_market(source, options);
  if (format == Format::npy) return read_npy_matrix(source, options);
  if (format != Format::table) throw Error("this is a stream of samples, not a matrix");
  Table table(source, options, notes);
  return read_matrix_table(table);
}

// A time that is a whole number of bins in decimal may fall just short of it in binary.
double bin_of(double time, double bin) {
  const double bins = time / bin;
  return std::floor(bins + std::min(0.01, 4e-16 * std::abs(bins)));
}

void check_gap(double bins) {
  constexpr std::uint64_t kMaxGap = 100'000'000;
  if (bins <= kMaxGap) return;
  throw Error("two times lie {:.3g} bins apart, past the limit of {}; give a wider --bin, in the times' own unit", bins,
              with_commas(kMaxGap));
}

}  // namespace bitflock::cli
