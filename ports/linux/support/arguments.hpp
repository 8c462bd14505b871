#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// A front for CLI11, which is slow to compile.
namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace bitflock::cli {

// Reads one argument, or throws UsageError. Whole numbers may be written 1e6.
void parse_argument(const std::string& text, std::string& value);
void parse_argument(const std::string& text, double& value);
void parse_argument(const std::string& text, std::uint32_t& value);
void parse_argument(const std::string& text, std::uint64_t& value);

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option required();
  Option range(double low, double high);
  // Takes values separated by commas, and may be repeated.
  Option list();
  // For a positional argument that takes all remaining words.
  Option many();

 private:
  CLI::Option* option_;
};

// `name` is "--long", "-s,--long" or, for a positional argument, a word. `value_name` stands for the value in the help.
// Targets must outlive the parse: see Program::state.
class Subcommand {
 public:
  explicit Subcommand(CLI::App* app) : app_(app) {}

  // Options added from here on are listed under this heading.
  void section(const std::string& heading);

  Option flag(const std::string& name, bool& target, const std::string& help);

  // Calls `take` with each value; it throws UsageError for a bad one.
  Option custom(const std::string& name, const std::string& value_name, const std::string& help,
                const std::function<void(const std::string&)>& take);

  template <class T>
  Option option(const std::string& name, const std::string& value_name, T& target, const std::string& help) {
    return custom(name, value_name, help, [&target](const std::string& text) { parse_argument(text, target); });
  }
  template <class T>
  Option option(const std::string& name, const std::string& value_name, std::optional<T>& target,
                const std::string& help) {
    return custom(name, value_name, help,
                  [&target](const std::string& text) { parse_argument(text, target.emplace()); });
  }
  template <class T>
  Option option(const std::string& name, const std::string& value_name, std::vector<T>& target,
                const std::string& help) {
    const auto take = [&target](const std::string& text) { parse_argument(text, target.emplace_back()); };
    return custom(name, value_name, help, take).list();
  }

  template <class T>
  Option choice(const std::string& name, T& target, const std::vector<std::pair<std::string, T>>& choices,
                const std::string& help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& entry : choices) words.push_back(entry.first);
    return one_of(name, words, help, [&target, choices](std::size_t index) { target = choices[index].second; });
  }

  // What the subcommand does once its arguments are read. It fails by throwing Error or UsageError.
  void action(std::function<void()> run);

 private:
  Option one_of(const std::string& name, const std::vector<std::string>& words, const std::string& help,
                const std::function<void(std::size_t)>& take);

  CLI::App* app_;
};

class Program {
 public:
  Program(const std::string& summary, const std::string& examples, const std::string& version);
  ~Program();

  Subcommand add(const std::string& name, const std::string& summary, const std::string& examples);

  // A new object that lives as long as the program, to hold a subcommand's options.
  template <class T>
  T& state() {
    states_.push_back(std::make_shared<T>());
    return *static_cast<T*>(states_.back().get());
  }

  // Runs the chosen subcommand, reports any failure, and returns the exit status.
  int run(int argc, const char* const* argv);

 private:
  std::vector<std::shared_ptr<void>> states_;
  std::unique_ptr<CLI::App> app_;
};

}  // namespace bitflock::cli
