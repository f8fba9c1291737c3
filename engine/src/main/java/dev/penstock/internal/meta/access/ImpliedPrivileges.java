package dev.penstock.internal.meta.access;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.penstock.internal.base.access.Privilege;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** The privileges that ClickHouse gives along with others. Above all, whoever may do anything with a table may see it. */
final class ImpliedPrivileges {
    /** Each key is implied by any of its values. */
    private static final Map<Privilege, Set<Privilege>> CAUSES = Map.of(
            Privilege.SHOW_DATABASES, Privilege.ALL.leavesAt(1),
            Privilege.SHOW_TABLES, Privilege.ALL.leavesAt(2),
            Privilege.SHOW_COLUMNS, Privilege.ALL.leavesAt(3),
            Privilege.SHOW_DICTIONARIES,
                    Set.of(Privilege.DICT_GET, Privilege.CREATE_DICTIONARY, Privilege.DROP_DICTIONARY),
            Privilege.CREATE_VIEW, Set.of(Privilege.CREATE_TABLE),
            Privilege.DROP_VIEW, Set.of(Privilege.DROP_TABLE),
            Privilege.CREATE_TEMPORARY_TABLE, Set.of(Privilege.CREATE_ARBITRARY_TEMPORARY_TABLE),
            Privilege.SHOW_NAMED_COLLECTIONS, Privilege.NAMED_COLLECTION_ADMIN.leaves());

    private ImpliedPrivileges() {}

    static Set<Privilege> addTo(Set<Privilege> held) {
        Set<Privilege> implied = Maps.filterValues(CAUSES, causes -> !Collections.disjoint(causes, held))
                .keySet();
        return Sets.union(held, implied);
    }
}
