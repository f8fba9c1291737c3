package dev.penstock.internal.command.access;

import com.google.common.collect.Sets;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityName;
import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.GrantedRights;
import dev.penstock.internal.base.access.Grants;
import dev.penstock.internal.base.access.Privilege;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One step of the GRANTs and REVOKEs that would give a user or a role just the privileges that it has.
 *
 * @param option for a GRANT, whether it has the GRANT OPTION. For a REVOKE, whether it takes only that
 */
record GrantEntry(Grant grant, boolean revokes, boolean option) {
    /** In an order in which they can be run: a database before its tables, and a table before its columns. */
    static List<GrantEntry> of(GrantedRights granted) {
        Grants held = granted.privileges();
        Grants grantable = granted.grantable();
        List<GrantEntry> entries = new ArrayList<>();
        Set<List<String>> paths = new TreeSet<>(Grants.PATH_ORDER);
        Stream.concat(held.nodes().stream(), grantable.nodes().stream()).forEach(node -> paths.add(node.path()));
        for (List<String> path : paths) {
            add(entries, path, held.removedAt(path), true, false);
            add(entries, path, Sets.difference(grantable.removedAt(path), held.removedAt(path)), true, true);
            add(entries, path, Sets.difference(held.addedAt(path), grantable.addedAt(path)), false, false);
            add(entries, path, grantable.addedAt(path), false, true);
        }
        return entries;
    }

    private static void add(
            List<GrantEntry> entries, List<String> path, Set<Privilege> leaves, boolean revokes, boolean option) {
        // A path of one name is both a database and what a privilege such as NAMED COLLECTION is granted on.
        for (boolean takesName : List.of(false, true)) {
            Set<Privilege> some = Sets.filter(leaves, leaf -> (leaf.takesName() && !path.isEmpty()) == takesName);
            Privilege.summarize(some, path.size())
                    .forEach(privilege -> entries.add(new GrantEntry(new Grant(privilege, path), revokes, option)));
        }
    }

    /** The statements, with the entries for one table joined. */
    static Stream<String> statements(AccessEntity grantee) {
        return of(grantee.granted()).stream()
                .collect(Collectors.groupingBy(
                        entry -> List.of(
                                entry.grant.target(),
                                entry.grant.privilege().takesName(),
                                entry.grant.column().isPresent(),
                                entry.revokes,
                                entry.option),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(entries -> statement(entries, grantee.name()));
    }

    private static String statement(List<GrantEntry> entries, EntityName grantee) {
        Map<Privilege, List<String>> columns = new EnumMap<>(Privilege.class);
        for (GrantEntry entry : entries) {
            List<String> names = columns.computeIfAbsent(entry.grant.privilege(), unused -> new ArrayList<>());
            entry.grant.column().map(SqlQuoting::name).ifPresent(names::add);
        }
        GrantEntry first = entries.get(0);
        String privileges = columns.entrySet().stream()
                .map(each -> each.getKey()
                        + (each.getValue().isEmpty() ? "" : "(" + String.join(", ", each.getValue()) + ")"))
                .collect(Collectors.joining(", ", "", " ON " + first.grant.target()));
        return first.revokes
                ? "REVOKE " + (first.option ? "GRANT OPTION FOR " : "") + privileges + " FROM " + grantee
                : "GRANT " + privileges + " TO " + grantee + (first.option ? " WITH GRANT OPTION" : "");
    }
}
