#pragma once

#include <map>
#include <string>
#include <vector>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// Settings by name, as the user typed them. It remembers which were asked for, so that none is
/// silently ignored. Case, '-' and '_' do not matter in a name. Faults are InputErrors.
class NamedInputs {
 public:
  /// `prefix` goes before a name in messages, as "--" does on the command line.
  explicit NamedInputs(std::string prefix = "") : prefix_(std::move(prefix)) {}
  /// From "name=value flag name=1,2".
  [[nodiscard]] static NamedInputs parse(std::string_view text);

  void set(std::string_view name, std::string_view text);

  [[nodiscard]] bool has(std::string_view name);
  [[nodiscard]] bool flag(std::string_view name);
  /// The members of a comma list. This and the readers below need the name to be set.
  [[nodiscard]] std::vector<std::string> words(std::string_view name);
  [[nodiscard]] std::vector<Rational> numbers(std::string_view name);
  [[nodiscard]] Rational number(std::string_view name);
  [[nodiscard]] long count(std::string_view name, long least, long most);

  [[nodiscard]] std::string spelt(std::string_view name) const {
    return prefix_ + std::string(name);
  }
  /// Refuses a setting that was never asked for; `user` is what has no use for it.
  void require_all_used(std::string_view user) const;

 private:
  struct Typed {
    std::string name;
    std::string text;
  };

  std::string prefix_;
  std::map<std::string, Typed> typed_;
  /// Their spellings, by folded name.
  std::map<std::string, std::string> asked_;
};

}  // namespace rloracle
