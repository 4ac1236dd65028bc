#pragma once

#include <boost/container/small_vector.hpp>
#include <byname/call/objects/object_table.hpp>

namespace byname::detail {

/// A link that sends objects, for one call or one call of a callback. It holds what they descend
/// from. Those that nobody has taken by its end were never delivered, and are released.
class ObjectSender : public CallerLink {
 public:
  ObjectSender(const ObjectSender&) = delete;
  ObjectSender& operator=(const ObjectSender&) = delete;

  /// The references that it has made since it was last asked, to be delivered.
  std::vector<ReferenceId> take_made() { return std::exchange(made_, {}); }

  Taking taking() const final { return taking_; }
  std::string send(SentObject sent) override;

 protected:
  /// `lane` is that on which it will end, if any.
  ObjectSender(ObjectTable& table, Taking taking, LaneDisposals* lane)
      : table_(table), taking_(taking), lane_(lane) {}
  ~ObjectSender();

  /// Takes over a use that has begun, unless `held` is null.
  HeldObject* keep_using(HeldObject* held);

  ObjectTable& table_;
  Lineage lineage_;
  boost::container::small_vector<HeldObject*, 2> used_;
  /// The reference for the first object, if the caller chose one.
  std::optional<ReferenceId> chosen_;

 private:
  const Taking taking_;
  LaneDisposals* const lane_;
  std::vector<ReferenceId> made_;
};

}  // namespace byname::detail
