// The part of StateStore that keeps what the subnet administrator has granted.
#include "store/state_store.hpp"

namespace weft::store {

Result<Registrations> StateStore::load_registrations() {
    Statement rows =
        WEFT_TRY(database_.prepare("SELECT kind, key, owner_guid, record, detail FROM registrations"));
    Registrations all;
    while (WEFT_TRY(rows.next_row())) {
        const Registration::Name name{std::string{rows.text(0).value_or("")},
                                      std::string{rows.text(1).value_or("")}};
        all[name] = {.owner = parse_guid(rows.text(2).value_or("")).value_or(Guid{}),
                     .record = std::string{rows.blob(3).value_or("")},
                     .detail = rows.integer(4).value_or(0)};
    }
    return all;
}

Result<> StateStore::save_registrations(const RegistrationChanges& changes) {
    Transaction transaction = WEFT_TRY(Transaction::begin(database_));
    Statement save = WEFT_TRY(database_.prepare("REPLACE INTO registrations VALUES (?, ?, ?, ?, ?)"));
    Statement erase = WEFT_TRY(database_.prepare("DELETE FROM registrations WHERE kind = ? AND key = ?"));
    for (const auto& [name, row] : changes) {
        WEFT_TRY(row ? save.run({name.kind, name.key, to_string(row->owner), Blob{row->record}, row->detail})
                     : erase.run({name.kind, name.key}));
    }
    return transaction.commit();
}

}  // namespace weft::store
