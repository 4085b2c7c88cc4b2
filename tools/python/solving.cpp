#include "bindings.hpp"
#include "rloracle/cli/solution_text.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle::python {
namespace {

std::vector<Ratio> ratios_of(const std::vector<Rational>& values) {
  std::vector<Ratio> ratios;
  ratios.reserve(values.size());
  for (const Rational& value : values) ratios.push_back(ratio_of(value));
  return ratios;
}

// Entries by pair are in the order of Model.pair_cells.
void bind_solution(nb::module_& module) {
  const auto values = [](const Solution& solution, std::string_view name) -> auto& {
    return solution.values.at(quantity_named(name));
  };
  nb::class_<Solution>(module, "Values")
      .def_ro("digits", &Solution::digits)
      .def(
          "axes",
          [](const Solution& self) {
            std::vector<std::pair<std::string_view, int>> axes;
            for (const Quantity quantity : std::views::keys(self.values)) {
              axes.emplace_back(info(quantity).name, static_cast<int>(info(quantity).shape));
            }
            return axes;
          },
          "Each quantity, with 0 for a number, 1 for one by state and 2 for one by pair.")
      .def(
          "floats",
          [=](const Solution& self, std::string_view name) {
            const EnclosureVector& entries = values(self, name);
            return make_array<double>(entries.size(),
                                      [&](Index i) { return entries.nearest_double(i); });
          },
          "name"_a)
      .def(
          "fractions",
          [=](const Solution& self, std::string_view name) {
            return ratios_of(released([&](Notices&) { return values(self, name).midpoints(); }));
          },
          "name"_a)
      .def(
          "bounds",
          [=](const Solution& self, std::string_view name) {
            std::pair<std::vector<Ratio>, std::vector<Ratio>> ends;
            for (const Enclosure& entry :
                 released([&](Notices&) { return values(self, name).enclosures(); })) {
              ends.first.push_back(ratio_of(entry.lower));
              ends.second.push_back(ratio_of(entry.upper));
            }
            return ends;
          },
          "name"_a)
      .def("has_control", [](const Solution& self) { return self.control.has_value(); })
      .def("optimal_pairs",
           [](const Solution& self) {
             const std::vector<bool>& optimal = self.control.value().optimal;
             return make_array<bool>(optimal.size(), [&](Index pair) { return optimal[pair]; });
           })
      .def(
          "chosen_actions",
          [](const Solution& self, const Model& model) {
            const Mdp& mdp = model.mdp;
            const std::vector<Index>& chosen = self.control.value().chosen;
            return make_array<std::int64_t>(mdp.state_count(), [&](Index state) -> std::int64_t {
              if (mdp.is_terminal(state)) return -1;
              return mdp.action_of(chosen.at(state));
            });
          },
          "model"_a)
      .def("loss_bound",
           [](const Solution& self) { return ratio_of(self.control.value().loss_bound); });
}

void bind_iteration(nb::module_& module) {
  using cli::Iterated;
  nb::class_<Iterated>(module, "Iterated")
      .def_prop_ro("values", [](const Iterated& self) { return &self.result.solution; })
      .def("status", [](const Iterated& self) { return cli::status_name(self.result.status); })
      .def("iterations", [](const Iterated& self) { return self.result.iterations; })
      .def("changes", [](const Iterated& self) { return self.result.changes; })
      .def("error_bound",
           [](const Iterated& self) {
             const std::optional<Rational>& bound = self.result.error_bound;
             return bound ? std::optional(ratio_of(*bound)) : std::nullopt;
           })
      .def(
          "policy",
          [](const Iterated& self, const Model& model) -> std::optional<OutputArray<double>> {
            const std::optional<Policy>& policy = self.result.policy;
            if (!policy) return std::nullopt;
            return make_array<double>(model.mdp.pair_count(),
                                      [&](Index pair) { return to_double((*policy)[pair]); });
          },
          "model"_a)
      .def(
          "text",
          [](const Iterated& self, const Model& model) {
            return written_text([&](Sink& sink) {
              cli::write_iteration_text(sink, model.mdp, self.question, self.result);
            });
          },
          "model"_a);
  offer_work(module, "iterate", cli::iterate_as_asked, "model"_a);
}

}  // namespace

void bind_solving(nb::module_& module) {
  using cli::Solved;
  bind_solution(module);
  bind_iteration(module);
  nb::class_<Solved>(module, "Solved")
      .def_ro("values", &Solved::solution)
      .def(
          "text",
          [](const Solved& self, const Model& model) {
            return written_text([&](Sink& sink) {
              cli::write_solution_text(sink, model, self.question, self.solution);
            });
          },
          "model"_a);
  offer_work(module, "solve", cli::solve_as_asked, "model"_a);
  module.def(
      "golden",
      [](const cli::Arguments& arguments, const Model& model) {
        run_released([&](Notices& /*notices*/) {
          const std::optional<ThreadLimit> limit = cli::thread_limit(arguments);
          cli::write_golden_as_asked(arguments, model);
        });
      },
      "arguments"_a, "model"_a);
}

}  // namespace rloracle::python
