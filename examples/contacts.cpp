// Richer types, a property, and reflection used as a library.

#include <chrono>
#include <map>
#include <variant>

#include "demo.hpp"
#include "trim_strings.hpp"

namespace demo {

enum class Group { other, family, friends, work };
BOOST_DESCRIBE_ENUM(Group, other, family, friends, work)

struct Email {
  std::string address;
};
BOOST_DESCRIBE_STRUCT(Email, (), (address))

struct Phone {
  std::uint16_t country_code = 1;
  std::string number;
};
BOOST_DESCRIBE_STRUCT(Phone, (), (country_code, number))

struct Contact {
  std::string name;
  Group group = Group::other;
  std::vector<std::variant<Email, Phone>> reach;
  std::map<std::string, std::string> notes;
  std::optional<std::chrono::sys_seconds> last_met;
};
BOOST_DESCRIBE_STRUCT(Contact, (), (name, group, reach, notes, last_met))

class Contacts {
 public:
  const Contact& save(Contact contact) {
    examples::trim_strings(byname::Value::of(contact));
    if (contact.name.empty()) throw std::invalid_argument("contact.name: must not be blank");
    Contact& saved = by_name_[contact.name];
    return saved = std::move(contact);
  }

  void scan(std::optional<Group> group, byname::Writer<Contact>& out) const {
    for (const auto& [name, contact] : by_name_) {
      if ((!group || contact.group == *group) && !out.write(contact)) return;
    }
  }

  std::size_t size() const { return by_name_.size(); }

 private:
  std::map<std::string, Contact> by_name_;
};

void expose_contacts(byname::Registry& registry) {
  using byname::arg;
  registry.expose("demo.Contacts", std::make_shared<Contacts>(),
                  byname::Class<Contacts>()
                      .doc("An address book.")
                      .def("save", &Contacts::save, arg("contact"),
                           "Trims every string in the contact, stores it and returns it.")
                      .def("scan", &Contacts::scan, arg("group").doc("Leave it out for everyone."),
                           "Streams the contacts in name order.")
                      .property("size", &Contacts::size, "How many contacts there are."));
}

}  // namespace demo
