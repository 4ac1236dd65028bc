// A service as a team would run it: its own sign-in, an audit log, a rate limit and a counter.

#include <prometheus/counter.h>
#include <prometheus/registry.h>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <fstream>
#include <iostream>

#include "interceptors.hpp"
#include "jwt_callers.hpp"
#include "notes.hpp"

int main(int argc, char** argv) {
  byname::Options options;
  const std::vector<std::string> words = options.parse(argc, argv);
  std::string public_key;
  if (words.size() != 2 || !std::getline(std::ifstream(words[0]), public_key, '\0')) {
    std::cerr << "usage: byname-notes PUBLIC_KEY_FILE ISSUER [FLAGS]\n";
    return 2;
  }
  options.authenticate = examples::jwt_callers(public_key, words[1], "notes");

  options.metrics = std::make_shared<prometheus::Registry>();
  prometheus::Counter& conflicts = prometheus::BuildCounter()
                                       .Name("notes_conflicts_total")
                                       .Help("Posts whose title was taken.")
                                       .Register(*options.metrics)
                                       .Add({});

  const auto audit = spdlog::create_async_nb<spdlog::sinks::stdout_sink_mt>("audit");
  options.interceptors = {
      examples::audit_log([audit](const std::string& line) { audit->info(line); }),
      examples::rate_limit(100, std::chrono::minutes(1)),
      examples::trim_arguments(),
      {.after = [&conflicts](byname::Context&, const byname::Status& outcome) {
        if (outcome.detail<notes::Conflict>()) conflicts.Increment();
      }}};

  byname::Registry registry;
  notes::expose_board(registry);
  return byname::serve(registry, options);
}
