#include <gtest/gtest.h>

#include <byname/call/objects/object_table.hpp>

#include "reflection/allocation_count.hpp"

namespace byname::detail {
namespace {

TEST(ObjectTable, DestroysAnObjectLaterIfItsReleaseFindsNoMemory) {
  const auto workers = std::make_shared<Workers>(1, 1);
  const auto table = std::make_shared<ObjectTable>(Options(), workers);
  ObjectClass numbers;
  numbers.size = sizeof(int);
  SentObject sent{numbers, std::make_shared<int>(), nullptr, false};
  sent.whole = sent.object.get();
  const std::weak_ptr<void> object = sent.object;
  const ReferenceId id = ReferenceId::random();
  Lineage lineage;
  lineage.account = &table->reserve(nullptr, "peer", std::nullopt);
  table->add(id, sent, lineage);
  table->finish({}, lineage, nullptr);

  allocations_fail = true;
  table->release_undelivered({&id, 1});
  allocations_fail = false;

  EXPECT_EQ(table->begin_use(id), nullptr);
  EXPECT_FALSE(object.expired());
  EXPECT_TRUE(table->close(Clock::time_point::max()));
  EXPECT_TRUE(object.expired());
}

}  // namespace
}  // namespace byname::detail
