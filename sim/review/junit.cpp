#include "sim/review/junit.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "sim/input/text.hpp"
#include "sim/review/verdicts.hpp"

namespace brokersim::review {
namespace {

std::string xml_text(std::string_view raw) {
  std::string text = printable(raw);
  // XML forbids the last two characters, even when they are escaped.
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;"),
        std::pair("\"", "&quot;"), std::pair("\uFFFE", " "), std::pair("\uFFFF", " ")}) {
    boost::replace_all(text, from, to);
  }
  return text;
}

struct TestCounts {
  std::size_t tests = 0, failures = 0, errors = 0;

  void add(Verdict::Kind kind) {
    ++tests;
    if (kind == Verdict::Kind::fails) ++failures;
    if (kind == Verdict::Kind::cut_short) ++errors;
  }
  [[nodiscard]] std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}")", tests, failures, errors);
  }
};

std::string outcome_of(const Verdict& verdict) {
  const std::string finding = xml_text(verdict.finding);
  if (verdict.kind == Verdict::Kind::holds) return "<system-out>" + finding + "</system-out>";
  return fmt::format(R"(<{0} message="{1}">{2}; {1}</{0}>)",
                     verdict.kind == Verdict::Kind::fails ? "failure" : "error", finding,
                     xml_text(verdict.expectation));
}

std::string suite_of(const std::string& scenario, const RunVerdicts& run, TestCounts& all) {
  const std::string name = xml_text(run.run == scenario ? scenario : scenario + ": " + run.run);
  TestCounts own;
  std::string cases;
  // CI servers merge tests that have the same name.
  std::map<std::string, int> uses;
  for (const Verdict& verdict : run.verdicts) {
    own.add(verdict.kind);
    all.add(verdict.kind);
    const int use = ++uses[verdict.expectation];
    cases +=
        fmt::format("    <testcase classname=\"{}\" name=\"{}{}\">\n      {}\n    </testcase>\n",
                    name, xml_text(verdict.expectation), use > 1 ? fmt::format(" ({})", use) : "",
                    outcome_of(verdict));
  }
  return fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", name, own.attributes(),
                     cases);
}

}  // namespace

std::string junit_of(const Summary& summary, const std::vector<RunVerdicts>& more) {
  const std::string scenario = summary.heading.at("scenario");
  TestCounts all;
  std::string suites;
  for (const std::size_t index : judged_runs(summary))
    suites += suite_of(scenario, verdicts_in(summary.entry(index)), all);
  for (const RunVerdicts& other : more) suites += suite_of(scenario, other, all);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\" {}>\n{}</testsuites>\n",
      xml_text(scenario), all.attributes(), suites);
}

}  // namespace brokersim::review
