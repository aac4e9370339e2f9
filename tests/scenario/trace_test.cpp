#include "sim/scenario/files/samples_file.hpp"
#include "sim/scenario/files/trace_file.hpp"
#include "tests/scenario/fixtures.hpp"

namespace brokersim::fixtures {
namespace {

Trace trace_of(const std::string& csv) {
  return read_trace(Folder().write("t.csv", csv), {}).trace;
}

std::string trace_refusal(const std::string& csv) {
  return refusal_of([&] { trace_of(csv); });
}

std::vector<double> samples_of(const std::string& csv, const std::string& column = "") {
  return read_samples(Folder().write("s.csv", csv), {Measure::duration, "work", column}, {}).values;
}

std::string text_of(const std::vector<Doubt>& doubts) {
  std::string text;
  for (const Doubt& doubt : doubts) text += std::to_string(doubt.line) + ": " + doubt.text + "\n";
  return text;
}

TEST_CASE("A trace as people export it gives the clean file's messages") {
  const std::string csv = GENERATE(
      as<std::string>(), "time_ms,work_ms,routing_key\n0.5,4,a\n1234,1.25,b\n",
      "\xEF\xBB\xBFtime_ms,work_ms,routing_key\r\n0.5,4,a\r\n1234,1.25,b",
      "time_ms,work_ms,routing_key\r0.5,4,a\r1234,1.25,b\r",
      "time_ms,work_ms,routing_key\n500us,4 ms,a\n1.234s,1.25ms,b\n",
      "sep=;\ntime_ms;work_ms;routing_key\n0,5;4;a\n1.234;1,250;b\n",
      "Time (ms)\tWork MS\tRoutingKey\n0.5\t4\ta\n1 234\t1.25\tb\n",
      "Orders, "
      "March\n\nrouting_key,note,work_ms,time_ms\na,\"two\nlines\",4,0.5\n,,,\n\"b\",,\"1.25\",\"1,"
      "234\"\n\n",
      "time_ms, work_ms, routing_key\n1234, 1.25, b\ntime_ms, work_ms, routing_key\n0.5, 4, a\n");
  INFO(csv);
  const Trace trace = trace_of(csv);
  CHECK(trace.time == std::vector<Duration>{500'000, 1234 * kMillisecond});
  CHECK(trace.work == std::vector<Duration>{4'000'000, 1'250'000});
  CHECK(trace.routing_keys.at(trace.routing_key.at(1)) == "b");
  CHECK(trace.size.empty());
}

TEST_CASE("Timestamps count from the earliest, however they are spelt") {
  const std::string rows = GENERATE(
      as<std::string>(), "2025-03-31T23:59:59Z\n2025-04-01T00:00:00.5Z",
      "2025-04-01T01:59:59+02:00\n2025-03-31T19:00:00.500-0500",
      "2025-04-01 00:00:00,500\n2025-03-31 23:59:59,000",
      "2025/03/31 23:59:59 UTC\n2025/04/01 00:00:00.5 UTC",
      "31.03.2025 23:59:59\n01.04.2025 00:00:00,5", "3/31/2025 11:59:59 PM\n4/1/2025 12:00:00.5 AM",
      "31/03/25 23:59:59\n01/04/25 00:00:00.5", "01/02/2025 10:00:00\n01/02/2025 10:00:01.5",
      "31/Mar/2025:23:59:59 +0000\n01/Apr/2025:00:00:00.5 +0000", "1743465599\n1743465600.5",
      "1743465599000\n1743465600500");
  INFO(rows);
  CHECK(trace_of("timestamp\n" + rows).time == std::vector<Duration>{0, 1500 * kMillisecond});
}

TEST_CASE("Rows of one time keep their order, also in a log with the newest first") {
  CHECK(trace_of("time_ms,size\n2,3\n1,2\n1,1\n").size == std::vector<std::int32_t>{1, 2, 3});
  CHECK(trace_of("time_ms,size\n1,1\n2,3\n1,\n").size == std::vector<std::int32_t>{1, -1, 3});
}

TEST_CASE("An ambiguous or broken trace is refused with its line") {
  check_holds(trace_refusal("time_ms;work_ms\n1;1,234\n"),
              "t.csv:2:2: work_ms: \"1,234\" is ambiguous");
  check_holds(trace_refusal("timestamp\n01/02/2025 10:00\n01/03/2025 10:00\n"), "day or the month");
  check_holds(trace_refusal("timestamp\n2025-01-02 10:00Z\n2025-01-02 11:00\n"), "time zone");
  check_holds(trace_refusal("timestamp\n2025-02-30 10:00\n"), "is not a date");
  check_holds(trace_refusal("timestamp\n2025-02-03 10:00:18446744074\n"), "is not a date");
  check_holds(trace_refusal("time_ms,work_ms\n1,5,2\n"), "t.csv:2: this row has 3 cells");
  check_holds(trace_refusal("time_ms,work_ms\n\n1,-2\n"), "t.csv:3:2:");
  check_holds(trace_refusal("time_ms\n1743465599000\n"), "name the column timestamp");
  check_holds(trace_refusal("time_ms,priority\n1,300\n"), "0 to 255");
  check_holds(trace_refusal("time_ms,a\n1,\"x\n2,y\n"), "never closed");
  check_holds(trace_refusal("time_ms,Time MS\n1,2\n"), "repeated");
  check_holds(trace_refusal("time_ms\n"), "no rows");
  check_holds(trace_refusal("1,2\n"), "no column time_ms");
}

TEST_CASE("A column that looks like a known one is not ignored silently") {
  CHECK(text_of(read_trace(Folder().write("t.csv", "time_ms,work_s,host\n1,2,a\n"), {}).doubts) ==
        "1: the column \"work_s\" is ignored; did you mean work_ms?\n");
}

TEST_CASE("A summary row is skipped with a warning") {
  const std::string rows =
      GENERATE(as<std::string>(), "a,1,10\nb,2,30\nTotal,3,40", "a,1,10\nb,2,30\n\nTOTAL:,,40",
               "Total (ms),3,40\na,1,10\nb,2,30",
               "a,1,10\na Total,1,10\nb,2,30\nb Total,2,30\nGrand Total,3,40",
               "a,1,10\nb,2,30\nsum,3,40\nAverage,1.5,20\nMax,2,30", "a,1,10\nb,2,30\n,Total,40",
               "a,1,10\nb,2,30\nSumme,3,40", "a,1,10\nb,2,30\nTotal time,3,40");
  INFO(rows);
  Folder folder;
  const auto file = folder.write("t.csv", "job,time_ms,work_ms\n" + rows);
  const SamplesFile samples = read_samples(file, {Measure::duration, "work", ""}, {});
  CHECK(samples.values == std::vector<double>{10e6, 30e6});
  check_holds(text_of(samples.doubts), "summary row, which is skipped");
  const TraceFile trace = read_trace(file, {});
  CHECK(trace.trace.work == std::vector<Duration>{10'000'000, 30'000'000});
  check_holds(text_of(trace.doubts), "summary row, which is skipped");
}

TEST_CASE("A row that only may be a summary is kept") {
  const auto read = [](const std::string& csv) {
    return read_samples(Folder().write("s.csv", csv), {Measure::duration, "work", ""}, {});
  };
  const SamplesFile named = read("job,work_ms\nmax,1\nb,2\nmax,7\n");
  CHECK(named.values.size() == 3);
  check_holds(text_of(named.doubts), "2: \"max\" (the first of 2) may mark a summary row");
  const SamplesFile unlabelled = read("work_ms\n12.5\n180\n7\n199.5\n");
  CHECK(unlabelled.values.size() == 4);
  check_holds(text_of(unlabelled.doubts), "5: the last value is the sum");
  CHECK(read("job,work_ms\nrequests_total,1\nsummer,2\ntotality,9\n").doubts.empty());
  const TraceFile keys =
      read_trace(Folder().write("t.csv", "time_ms,routing_key\n0,a\n1,total\n"), {});
  CHECK(keys.trace.time.size() == 2);
  CHECK(keys.doubts.empty());
}

TEST_CASE("A mark for a missing value is never read silently") {
  const std::string mark = GENERATE(as<std::string>(), "NaN", "nan", "n/a", "NA", "null", "NULL",
                                    "#N/A", "#DIV/0!", "None", "<NA>", "-", "\\N");
  INFO(mark);
  Folder folder;
  const auto file = folder.write("t.csv", "time_ms,work_ms\n0,5\n1," + mark + "\n");
  const TraceFile trace = read_trace(file, {});
  CHECK(trace.trace.work == std::vector<Duration>{5'000'000, Trace::kBlank});
  check_holds(text_of(trace.doubts), "in work_ms is no value");
  for (const auto& list : {file, folder.write("s.csv", mark + "\n5ms\n")}) {
    const SamplesFile samples = read_samples(list, {Measure::duration, "work", ""}, {});
    CHECK(samples.values == std::vector<double>{5e6});
    check_holds(text_of(samples.doubts), "is left out");
  }
  check_holds(trace_refusal("time_ms\n0\n" + mark + "\n"), "t.csv:3:1:");
}

TEST_CASE("A blank work_ms is a doubt only if it becomes 0 ms") {
  Folder folder;
  folder.write("t.csv", "time_ms,work_ms\n0,5\n1,\n");
  const auto warnings = [&](const std::string& more) {
    return digest(folder.scenario("producers: {p: {trace: t.csv" + more + "}}").load().warnings);
  };
  CHECK(warnings("") == "missing-value producers.p.trace");
  CHECK(warnings(", work: 5ms").empty());
}

TEST_CASE("Samples take their unit from the value or from the header") {
  const std::vector<double> expected{1.5e6, 2e9};
  CHECK(samples_of("1.5ms\n2s\n") == expected);
  CHECK(samples_of("handling\n1.5ms\n2s\n") == expected);
  CHECK(samples_of("latency_ms\r\n1,5\r\n2000\r\n") == expected);
  CHECK(samples_of("time_ms,work_ms,wait_ms\n0,1.5,7\n1,2000,7\n") == expected);
  CHECK(samples_of("a_s,b_s\n1,0.0015\n1,2\n", "b_s") == expected);
  check_holds(refusal_of([] { samples_of("1.5\n"); }), "has no unit");
}

}  // namespace
}  // namespace brokersim::fixtures
