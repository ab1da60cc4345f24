// Boost.Compute with its offline cache, which it keeps under $HOME.
#define BOOST_COMPUTE_USE_OFFLINE_CACHE
#include <boost/compute/program.hpp>

#include "tests/benchmark/contestants/session.hpp"

namespace bench {

void contest(const std::string& /*mode*/, const Plan& plan) {
  const Session session;
  const boost::compute::context context(session.context);
  std::vector<cl_program> programs;
  for (const ProgramPlan& program : plan.programs) {
    const auto built = boost::compute::program::build_with_source(read_file(program.source),
                                                                  context, program.options);
    check(clRetainProgram(built.get()), "clRetainProgram");
    programs.push_back(built.get());
  }
  session.finish(plan, programs);
}

}  // namespace bench
