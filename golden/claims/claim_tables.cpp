#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "rloracle/claims/claims.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/io/table_reader.hpp"

namespace rloracle {
namespace {

struct ClaimsTable {
  std::string_view name;
  std::string_view text;
};

constexpr std::array claims_tables = {
#include "claims_tables.inc"
};

/// Whether "1,700" has a decimal mark depends on the rest of the file, which the reader knows.
void require_clear_mark(TableReader& table, std::size_t column) {
  const std::string_view cell = table.cell(column);
  const std::string_view digits = without_relation(cell);
  if (digits.size() == trimmed(cell).size()) {
    static_cast<void>(table.number(column));
    return;
  }
  const PlainNumber plain = plain_number(digits);
  if (plain.ambiguous && (plain.mark != '.' || table.header().delimiter != ',')) {
    table.fail(column, fmt::format("{} may have a decimal mark or a thousands separator; write it "
                                   "with an exponent, as in 1.700e0 or 1.7e3",
                                   quoted_text(cell)));
  }
}

void append_claims(InputFile file, const std::optional<std::string>& folder,
                   std::vector<Claim>& claims, Notices& notices) {
  enum { source, model, update, policy, gamma, start, quantity, state, action, given, printed };
  TableReader table(std::move(file),
                    {{"source", Column::extra},
                     {"model", Column::optional},
                     {"update", Column::extra},
                     {"policy", Column::optional},
                     {"gamma", Column::optional},
                     {"start", Column::optional},
                     {"quantity"},
                     {"state", Column::optional},
                     {"action", Column::optional},
                     {"given", Column::optional},
                     {"printed"}},
                    notices);
  const auto text = [&](std::size_t column) {
    return std::string(table.has(column) ? trimmed(table.cell(column)) : "");
  };
  while (table.next()) {
    Claim claim{.source = text(source),
                .model = text(model),
                .update = text(update),
                .policy = text(policy),
                .start = text(start),
                .quantity = std::string(trimmed(table.text(quantity))),
                .state = text(state),
                .action = text(action),
                .given = text(given),
                .printed = std::string(trimmed(table.text(printed))),
                .file = table.file().name(),
                .line = table.line(),
                .folder = folder};
    if (!text(gamma).empty()) claim.discount = table.number(gamma);
    if (!is_about_action(claim)) require_clear_mark(table, printed);
    claims.push_back(std::move(claim));
  }
}

}  // namespace

bool is_about_action(const Claim& claim) { return folded(claim.quantity) == "optimalaction"; }

std::vector<Claim> read_claims(const std::string& path, Notices& notices) {
  const NumberAllowance allowance;
  std::vector<Claim> claims;
  append_claims(InputFile(path), std::filesystem::path(path).parent_path().string(), claims,
                notices);
  return claims;
}

std::vector<Claim> built_in_claims() {
  std::vector<Claim> claims;
  Notices notices;
  for (const ClaimsTable& table : claims_tables) {
    append_claims(InputFile(fmt::format("{}.csv", table.name), table.text), std::nullopt, claims,
                  notices);
  }
  return claims;
}

}  // namespace rloracle
