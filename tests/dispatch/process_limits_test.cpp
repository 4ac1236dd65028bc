#include <gtest/gtest.h>
#include <unistd.h>

#include <byname/execution/process_limits.hpp>
#include <filesystem>
#include <fstream>

namespace byname::detail {
namespace {

/// A machine's /proc and /sys, in a folder.
class ControlGroups : public testing::Test {
 protected:
  ~ControlGroups() override { std::filesystem::remove_all(root); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }

  const std::string root = testing::TempDir() + "byname-groups-" + std::to_string(getpid());
};

TEST_F(ControlGroups, Version2GivesTheLowestLimitOnTheWayUp) {
  write("/proc/self/cgroup", "0::/pod/app\n");
  write("/sys/fs/cgroup/pod/app/memory.max", "max\n");
  write("/sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
  write("/sys/fs/cgroup/pod/memory.max", "536870912\n");
  write("/sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
  write("/sys/fs/cgroup/memory.max", "1073741824\n");
  EXPECT_EQ(usable_memory(root), 536870912);
  EXPECT_EQ(usable_cpus(root), 1);
}

TEST_F(ControlGroups, Version1CountsWhereAContainerSeesOnlyItsOwnGroup) {
  write("/proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n0::/\n");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(usable_memory(root), 268435456);
  EXPECT_EQ(usable_cpus(root), 1);
}

TEST_F(ControlGroups, NoQuotaLeavesEveryProcessor) {
  const std::size_t all = usable_cpus(root);
  write("/proc/self/cgroup", "3:cpu:/\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(usable_cpus(root), all);
}

}  // namespace
}  // namespace byname::detail
