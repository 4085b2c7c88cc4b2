#include "rloracle/cli/command.hpp"

#include <utility>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"

namespace rloracle::cli {
namespace {

thread_local Notices* notice_collector = nullptr;

}  // namespace

std::vector<std::string> Arguments::texts(const std::string& name) const {
  return has(name) ? given_.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(given_.at(name).back()) : std::nullopt;
}

std::optional<Rational> Arguments::number(const std::string& name,
                                          const std::optional<NumberRange>& range) const {
  if (!has(name)) return std::nullopt;
  Rational value;
  try {
    value = parse_number(*text(name));
  } catch (const Error& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
  if (range && !range->contains(value)) {
    throw InputError(
        fmt::format("{} takes a number {}, not {}", name, range->text(), quoted_text(*text(name))));
  }
  return value;
}

std::optional<long> Arguments::count(const std::string& name, long least, long most) const {
  const std::optional<Rational> value = number(name);
  if (!value) return std::nullopt;
  if (denominator(*value) != 1 || *value < least || *value > most) {
    throw InputError(fmt::format("{} takes a whole number from {} to {}, not {}", name, least, most,
                                 quoted_text(*text(name))));
  }
  return static_cast<long>(numerator(*value));
}

void refuse_options(const Arguments& arguments, const std::vector<std::string>& options,
                    std::string_view what) {
  for (const std::string& option : options) {
    if (arguments.has(option)) {
      throw InputError(fmt::format("{} does not apply to {}; leave it out", option, what));
    }
  }
}

void print_notices(Notices& notices) {
  for (const std::string& notice : notices) {
    notice_collector != nullptr ? notice_collector->push_back(notice)
                                : fmt::print(stderr, "note: {}\n", printable(notice));
  }
  notices.clear();
}

NoticeScope::NoticeScope(Notices& collected)
    : outer_(std::exchange(notice_collector, &collected)) {}

NoticeScope::~NoticeScope() { notice_collector = outer_; }

}  // namespace rloracle::cli
