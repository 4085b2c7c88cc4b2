#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle::testing {

/// A folder that lasts for one test.
struct Scratch {
  std::string folder = std::filesystem::temp_directory_path() / "rloracle-XXXXXX";
  Notices notices;

  Scratch() { BOOST_REQUIRE(mkdtemp(folder.data()) != nullptr); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  [[nodiscard]] std::string file(const std::string& text) const {
    std::string path = folder + "/table";
    std::ofstream(path, std::ios::binary) << text;
    return path;
  }
  Mdp mdp(const std::string& text) { return read_model(file(text), notices).mdp; }
};

inline std::string content_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

template <class... Parts>
std::string as_csv(const Parts&... parts) {
  Sink sink;
  write_csv(sink, parts...);
  return sink.text();
}

template <class... Parts>
std::string as_json(const Parts&... parts) {
  Sink sink;
  JsonWriter json(sink);
  write_json(json, parts...);
  return sink.text();
}

template <class Action>
void expect_refusal(Action action, const std::string& part) {
  std::string message = "accepted";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  BOOST_TEST(message.find(part) != message.npos, "wanted \"" << part << "\", got: " << message);
}

}  // namespace rloracle::testing
