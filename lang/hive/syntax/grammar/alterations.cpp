#include <boost/spirit/home/x3/directive/omit.hpp>

#include "lang/hive/syntax/grammar/config.hpp"

/// ALTER.
namespace trotter::hive::grammar {
namespace {

using namespace ast;

using Action = decltype(AlterTable::action);

/// Makes the rule's value a `Choice` whose first member is the attribute.
template <class Choice>
constexpr auto make = [](auto& context) { x3::_val(context) = Choice{std::move(x3::_attr(context))}; };

template <class Choice>
constexpr auto choose = [](auto& context) { x3::_val(context) = Choice{}; };

constexpr auto rebucket = [](auto& context) { x3::_val(context) = SetBuckets{{.count = x3::_attr(context)}}; };

constexpr Ahead partition_ahead{[](Iterator at) { return at->key == "PARTITION" && at[1].key == "("; }};
/// COLUMN is optional after CHANGE, and can be a column's name.
constexpr Ahead column_word_ahead{
    [](Iterator at) { return at->key == "COLUMN" && is_name(at[1]) && is_name(at[2]) && is_name(at[3]); }};

}  // namespace

constexpr x3::rule<struct UnsetId, UnsetProperties> unset_properties{"UNSET"};
constexpr x3::rule<struct SetSerdeId, SetSerde> set_serde{"SET SERDE"};
constexpr x3::rule<struct AddColumnsId, AddColumns> add_columns{"ADD COLUMNS"};
constexpr x3::rule<struct ChangeColumnId, ChangeColumn> change_column{"CHANGE"};
constexpr x3::rule<struct NewPartitionId, NewPartition> new_partition{"PARTITION"};
constexpr x3::rule<struct AddPartitionsId, AddPartitions> add_partitions{"ADD PARTITION"};
constexpr x3::rule<struct DropPartitionsId, DropPartitions> drop_partitions{"DROP PARTITION"};
constexpr x3::rule<struct ExchangeId, ExchangePartition> exchange_partition{"EXCHANGE"};
constexpr x3::rule<struct ActionId, Action> action{"action"};
constexpr x3::rule<struct AlterTableId, AlterTable> alter_table{"ALTER TABLE"};
constexpr x3::rule<struct RecoverId, Msck> recover_partitions{"RECOVER PARTITIONS"};
constexpr x3::rule<struct AlterDatabaseId, AlterDatabase> alter_database{"ALTER DATABASE"};
constexpr x3::rule<struct AlterIndexId, AlterIndex> alter_index{"ALTER INDEX"};

// clang-format off
constexpr auto owner_kind = "USER"_t | "ROLE"_t | "GROUP"_quiet;

constexpr auto cascade(auto member) {
  return -("CASCADE"_t[set(member, true)] | "RESTRICT"_t);
}

constexpr auto unset_properties_def =
    "UNSET"_t > ("TBLPROPERTIES"_t | "SERDEPROPERTIES"_t[set(&UnsetProperties::of_serde, true)])
    > flag("IF EXISTS"_t, &UnsetProperties::if_exists)
    > "("_t > string_literal[add_to(&UnsetProperties::keys)] % ","_t > ")"_t;

constexpr auto set_serde_def =
      ("SERDE"_t > string_literal[to(&SetSerde::serde)] > -("WITH SERDEPROPERTIES"_t > properties[to(&SetSerde::properties)]))
    | ("SERDEPROPERTIES"_t > properties[to(&SetSerde::properties)]);

constexpr auto add_columns_def =
    ("ADD COLUMNS"_t | "REPLACE COLUMNS"_t[set(&AddColumns::replace, true)])
    > column_definitions[to(&AddColumns::columns)] > cascade(&AddColumns::cascade);

constexpr auto change_column_def =
    "CHANGE"_t > -(column_word_ahead > "COLUMN"_t) > name[to(&ChangeColumn::old_name)]
    > column_definition[to(&ChangeColumn::column)]
    > -("FIRST"_t[set(&ChangeColumn::first, true)] | ("AFTER"_t > name[to(&ChangeColumn::after)]))
    > cascade(&ChangeColumn::cascade);

constexpr auto new_partition_def =
    partition[to(&NewPartition::spec)] > -("LOCATION"_t > string_literal[to(&NewPartition::location)]);

constexpr auto add_partitions_def =
    flag("IF NOT EXISTS"_t, &AddPartitions::if_not_exists) >> +new_partition[add_to(&AddPartitions::partitions)];

constexpr auto drop_partitions_def =
    flag("IF EXISTS"_t, &DropPartitions::if_exists) > partition_range[add_to(&DropPartitions::partitions)] % ","_t
    > -"IGNORE PROTECTION"_quiet > flag("PURGE"_t, &DropPartitions::purge);

constexpr auto exchange_partition_def =
    "EXCHANGE"_t > partition[to(&ExchangePartition::spec)] > "WITH TABLE"_t > table_name[to(&ExchangePartition::from)];

constexpr auto maintenance =
      "CONCATENATE"_quiet | "NOT SKEWED"_quiet | "NOT STORED AS DIRECTORIES"_quiet | skew
    | ("ADD"_quiet >> table_constraint)
    | ("DROP CONSTRAINT"_quiet > name[ignore])
    | ("UPDATE STATISTICS"_quiet > -("FOR"_t > -"COLUMN"_t > name[ignore]) > "SET"_t > properties[ignore]);

constexpr auto action_def =
      x3::omit[maintenance][choose<Maintain>]
    | add_columns[become]
    | ("ADD"_t > add_partitions[become])
    | ("DROP"_t > drop_partitions[become])
    | change_column[become]
    | ("RENAME TO"_t > (partition[make<RenamePartition>] | table_name[make<RenameTable>]))
    | ("SET"_t > ( ("TBLPROPERTIES"_t > properties[make<SetProperties>])
                 | ("LOCATION"_t > string_literal[make<SetLocation>])
                 | ("FILEFORMAT"_t > file_format[make<SetFileFormat>])
                 | set_serde[become]
                 | ("OWNER"_t > owner_kind > name[make<SetOwner>])
                 | "SKEWED LOCATION"_quiet[refuse("SET SKEWED LOCATION")]))
    | unset_properties[become]
    | buckets[make<SetBuckets>]
    | ("INTO"_quiet > count[rebucket] > "BUCKETS"_t)
    | "NOT CLUSTERED"_quiet[choose<SetBuckets>]
    | "NOT SORTED"_quiet[choose<NotSorted>]
    | exchange_partition[become]
    | ("PARTITION COLUMN"_quiet > "("_t > column_definition[make<ChangePartitionColumn>] > ")"_t)
    | "COMPACT"_quiet[refuse("COMPACT", "it applies to transactional tables")]
    | ("ENABLE"_quiet | "DISABLE"_quiet)[refuse("protection with NO_DROP or OFFLINE", "Hive 2 removed it")];

constexpr auto one_partition = partition[to(&AlterTable::partition)];

constexpr auto alter_table_def =
    ("TABLE"_t | "VIEW"_t[set(&AlterTable::is_view, true)]) > table_name[to(&AlterTable::table)]
    > ( (("TOUCH"_quiet | "ARCHIVE"_quiet | "UNARCHIVE"_quiet)[set(&AlterTable::action, Maintain{})] > -one_partition)
      | (-(partition_ahead > one_partition) > action[to(&AlterTable::action)]));

constexpr auto recover_partitions_def =
    "TABLE"_t >> table_name[to(&Msck::table)] >> "RECOVER PARTITIONS"_quiet[set(&Msck::repair, true)];

constexpr auto alter_database_def =
    database_word > name[to(&AlterDatabase::name)] > "SET"_t
    > ( ("DBPROPERTIES"_t > properties[to(&AlterDatabase::properties)])
      | ("OWNER"_t > owner_kind > name[to(&AlterDatabase::owner)])
      | ("LOCATION"_t > string_literal[to(&AlterDatabase::location)]));

constexpr auto alter_index_def =
    "INDEX"_t > name[to(&AlterIndex::name)] > "ON"_t > table_name[to(&AlterIndex::table)]
    > -partition[to(&AlterIndex::partition)]
    > ("REBUILD"_t[set(&AlterIndex::rebuild, true)] | ("SET IDXPROPERTIES"_t > properties[to(&AlterIndex::properties)]));

constexpr auto alteration_def =
    "ALTER"_t
    > ( recover_partitions[become] | ("VIEW"_t >> altered_view[become]) | alter_table[become] | alter_database[become]
      | alter_index[become]);
// clang-format on

BOOST_SPIRIT_DEFINE(unset_properties, set_serde, add_columns, change_column, new_partition, add_partitions,
                    drop_partitions, exchange_partition, action, alter_table, recover_partitions, alter_database,
                    alter_index, alteration)

BOOST_SPIRIT_INSTANTIATE(decltype(alteration), Iterator, Context)

}  // namespace trotter::hive::grammar
