#include "rloracle/core/parallel.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"

namespace rloracle {

BOOST_AUTO_TEST_CASE(a_nested_loop_is_finished_although_an_outer_piece_throws) {
  constexpr std::size_t count = 50;
  constexpr std::chrono::milliseconds pause{1};
  std::atomic<std::size_t> done = 0;
  const auto outer = [&](std::size_t piece, std::size_t /*end*/) {
    if (piece == 1) {
      while (done == 0) std::this_thread::sleep_for(pause);
      throw LimitError("stop");
    }
    parallel_for(count, 1, [&](std::size_t /*begin*/, std::size_t /*end*/) {
      ++done;
      std::this_thread::sleep_for(pause);
    });
  };
  BOOST_CHECK_THROW(parallel_for(2, 1, outer), LimitError);
  BOOST_TEST(done == count);
}

BOOST_AUTO_TEST_CASE(a_side_job_hands_over_its_exception_and_can_go_on) {
  for (const std::size_t threads : {1, 2}) {
    const ThreadLimit limit(threads);
    int runs = 0;
    {
      SideJob job;
      const auto fail = [&] {
        job.start([] { throw LimitError("stop"); });
        job.wait();
      };
      BOOST_CHECK_THROW(fail(), LimitError);
      job.start([&] { ++runs; });
      job.wait();
      BOOST_TEST(runs == 1);
      job.start([&] { ++runs; });
    }
    BOOST_TEST(runs == 2);
  }
}

}  // namespace rloracle
