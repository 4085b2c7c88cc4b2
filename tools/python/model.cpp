#include "bindings.hpp"
#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle::python {
namespace {

using Indices = InputArray<std::int64_t>;
/// A count stands for the labels 0, 1, 2, ...
using LabelList = std::variant<Index, std::vector<std::string>>;

Labels labels_of(const LabelList& list) {
  if (const Index* count = std::get_if<Index>(&list)) return numbered_labels(*count);
  Labels labels;
  for (const std::string& name : std::get<1>(list)) {
    const Index count = labels.size();
    if (name.empty()) throw InputError("a label cannot be empty");
    if (labels.intern(name) != count) {
      throw InputError(fmt::format("the label {} is listed twice; keep one", quoted_text(name)));
    }
  }
  return labels;
}

Model model_of_arrays(const std::string& name, const std::string& source, const LabelList& states,
                      const LabelList& actions, const Indices& row_states,
                      const Indices& row_actions, const Indices& first_outcome,
                      const Indices& next_states, const InputNumbers& probabilities,
                      const InputArray<bool>& terminated, const InputNumbers& rewards,
                      bool rewards_by_outcome, const Indices& terminal) {
  return released([&](Notices& notices) {
    const NumberAllowance allowance;
    return Model{
        .mdp = mdp_from_arrays(
            {name, labels_of(states), labels_of(actions), span_of(row_states), span_of(row_actions),
             span_of(first_outcome), span_of(next_states), numbers_of(probabilities),
             span_of(terminated), numbers_of(rewards), rewards_by_outcome, span_of(terminal)},
            notices),
        .name = name,
        .source = source};
  });
}

std::vector<Index> label_indices(const Labels& labels, const std::vector<std::string>& names,
                                 std::string_view kind) {
  std::vector<Index> indices;
  for (const std::string& name : names) {
    std::optional<Index> found = labels.find(name);
    if (!found) found = find_label(labels, name);
    if (!found) throw InputError(unknown_label(labels, name, kind));
    indices.push_back(*found);
  }
  return indices;
}

template <class Read>
Model with_start(const Model& model, const Read& read) {
  return released([&](Notices& notices) {
    const NumberAllowance allowance;
    Model copy = model;
    copy.start = read(notices);
    return copy;
  });
}

void bind_model_facts(nb::class_<Model>& model) {
  model.def_ro("name", &Model::name)
      .def_ro("description", &Model::description)
      .def_ro("source", &Model::source)
      .def_ro("grid", &Model::grid)
      .def("states", [](const Model& self) { return self.mdp.states().names(); })
      .def("actions", [](const Model& self) { return self.mdp.actions().names(); })
      .def("shape",
           [](const Model& self) {
             return std::pair(self.mdp.state_count(), self.mdp.actions().size());
           })
      .def("outcome_count", [](const Model& self) { return self.mdp.outcome_count(); })
      .def(
          "pair_cells",
          [](const Model& self) {
            const Mdp& mdp = self.mdp;
            return make_array<std::int64_t>(mdp.pair_count(), [&](Index pair) {
              return std::int64_t{mdp.state_of(pair)} * mdp.actions().size() + mdp.action_of(pair);
            });
          },
          "By pair: its place in a flattened array of states by actions.")
      .def("discount",
           [](const Model& self) {
             return self.discount ? std::optional(ratio_of(*self.discount)) : std::nullopt;
           })
      .def("start",
           [](const Model& self) -> std::optional<OutputArray<double>> {
             if (!self.start) return std::nullopt;
             return make_array<double>(
                 self.start->size(), [&](Index state) { return to_double((*self.start)[state]); });
           })
      .def("policy_names",
           [](const Model& self) {
             const auto names = std::views::keys(self.policies);
             return std::vector(names.begin(), names.end());
           })
      .def(
          "state_indices",
          [](const Model& self, const std::vector<std::string>& labels) {
            return label_indices(self.mdp.states(), labels, "state");
          },
          "labels"_a)
      .def(
          "action_indices",
          [](const Model& self, const std::vector<std::string>& labels) {
            return label_indices(self.mdp.actions(), labels, "action");
          },
          "labels"_a);
}

void bind_model_inputs(nb::class_<Model>& model) {
  model
      .def(
          "policy",
          [](const Model& self, const Indices& states, const Indices& actions,
             const InputNumbers& probabilities) {
            return released([&](Notices& notices) {
              const NumberAllowance allowance;
              return policy_from_arrays(self.mdp, span_of(states), span_of(actions),
                                        numbers_of(probabilities), notices);
            });
          },
          "states"_a, "actions"_a, "probabilities"_a)
      .def(
          "with_start",
          [](const Model& self, const Indices& states, const InputNumbers& probabilities) {
            return with_start(self, [&](Notices& notices) {
              return start_from_arrays(self.mdp, span_of(states), numbers_of(probabilities),
                                       notices);
            });
          },
          "states"_a, "probabilities"_a)
      .def(
          "with_start_file",
          [](const Model& self, const std::string& path) {
            return with_start(
                self, [&](Notices& notices) { return read_start(path, self.mdp, notices); });
          },
          "path"_a)
      .def(
          "with_start_json",
          [](const Model& self, const std::string& text) {
            return with_start(self, [&](Notices& /*notices*/) {
              return strict_start_from_json(JsonValue::parse(text, "start"), self.mdp);
            });
          },
          "text"_a);
}

void bind_model_outputs(nb::class_<Model>& model) {
  model
      .def("json",
           [](const Model& self) {
             return written_text([&](Sink& sink) {
               JsonWriter json(sink);
               write_json(json, self);
             });
           })
      .def("start_json",
           [](const Model& self) -> std::optional<std::string> {
             if (!self.start) return std::nullopt;
             return written_text([&](Sink& sink) {
               JsonWriter json(sink);
               write_json(json, self.mdp, *self.start);
             });
           })
      .def(
          "save",
          [](const Model& self, const std::string& path, bool as_table) {
            run_released([&](Notices& /*notices*/) {
              OutputFile output(path);
              JsonWriter json(output);
              as_table ? write_csv(output, self.mdp) : write_json(json, self);
              output.commit();
            });
          },
          "path"_a, "as_table"_a);
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::class_<Model> model(module, "Model");
  bind_model_facts(model);
  bind_model_inputs(model);
  bind_model_outputs(model);
  module.def(
      "load_model",
      [](const std::string& name) {
        return released([&](Notices& notices) { return load_model(name, notices); });
      },
      "name_or_path"_a);
  module.def(
      "load_case",
      [](const std::string& name) {
        return released([&](Notices& /*notices*/) { return load_case(name); });
      },
      "name"_a);
  module.def(
      "names_recipe", [](const std::string& name) { return names_case(name) && case_recipe(name); },
      "name"_a, "Whether it names a case that can be built again from the name alone.");
  module.def(
      "parse_model",
      [](const std::string& text, const std::string& name, bool strict) {
        return released([&](Notices& notices) {
          const JsonValue json = JsonValue::parse(text, name);
          return strict ? strict_model_from_json(json) : model_from_json(json, notices);
        });
      },
      "text"_a, "name"_a, "strict"_a);
  module.def("model_of_arrays", model_of_arrays, "name"_a, "source"_a, "states"_a, "actions"_a,
             "row_states"_a, "row_actions"_a, "first_outcome"_a, "next_states"_a, "probabilities"_a,
             "terminated"_a, "rewards"_a, "rewards_by_outcome"_a, "terminal"_a);
}

}  // namespace rloracle::python
