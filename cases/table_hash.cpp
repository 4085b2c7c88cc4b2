#include "rloracle/cases/table_hash.hpp"

#include <boost/crc.hpp>
#include <boost/endian/buffers.hpp>
#include <fmt/format.h>

#include "rloracle/core/real_node.hpp"

namespace rloracle {
namespace {

/// Each distinct number is defined once, where it is first used, and is then known by its place
/// among the definitions. So neither the pools' order nor the sharing of parts matters.
class TableHasher {
 public:
  void add(std::size_t count) {
    const boost::endian::little_uint32_buf_t bytes(static_cast<std::uint32_t>(count));
    crc_.process_bytes(&bytes, sizeof bytes);
  }
  void add(std::string_view text) {
    add(text.size());
    crc_.process_bytes(text.data(), text.size());
  }
  void add(const Labels& labels) {
    add(labels.size());
    for (const std::string& name : labels.names()) add(name);
  }
  void add(const NumberPool& pool, Index index, std::vector<std::optional<Index>>& places) {
    if (!places[index]) places[index] = place_of(pool.real(index));
    add(*places[index]);
  }
  [[nodiscard]] std::uint64_t result() const { return crc_.checksum(); }

 private:
  Index place_of(const Real& number) {
    if (number.is_rational()) return define(number.text());
    const Real::Node& node = number.node();
    if (const auto known = of_node_.find(&node); known != of_node_.end()) return known->second;
    std::string definition = node.spelling;
    if (definition.empty()) {
      constexpr std::array signs = {"", "+", "-", "*", "/", "^", "exp", "log"};
      definition = signs.at(static_cast<std::size_t>(node.operation));
      for (const Real& operand : node.operands)
        definition += fmt::format(" #{}", place_of(operand));
    }
    return of_node_[&node] = define(definition);
  }

  Index define(const std::string& definition) {
    const auto [entry, fresh] =
        of_text_.try_emplace(definition, static_cast<Index>(of_text_.size()));
    if (fresh) add(definition);
    return entry->second;
  }

  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc_;  // CRC-64/XZ
  std::unordered_map<const Real::Node*, Index> of_node_;
  TextMap<Index> of_text_;
};

}  // namespace

std::string table_hash(const Mdp& mdp) {
  TableHasher hasher;
  hasher.add(mdp.states());
  hasher.add(mdp.actions());
  std::vector<std::optional<Index>> probabilities(mdp.probabilities().size());
  std::vector<std::optional<Index>> rewards(mdp.rewards().size());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    hasher.add(mdp.state_of(pair));
    hasher.add(mdp.action_of(pair));
    hasher.add(mdp.outcomes(pair).size());
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      hasher.add(2 * std::size_t{outcome.next_state} + (outcome.terminated ? 1 : 0));
      hasher.add(mdp.probabilities(), outcome.probability, probabilities);
      hasher.add(mdp.rewards(), outcome.reward, rewards);
    }
  }
  return fmt::format("crc64:{:016x}", hasher.result());
}

}  // namespace rloracle
