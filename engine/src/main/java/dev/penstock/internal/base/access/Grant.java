package dev.penstock.internal.base.access;

import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One privilege on one thing.
 *
 * @param path nothing for the whole server; a database, a table and a column, as far as they are given; or the one name
 *     that the privilege {@linkplain Privilege#takesName takes}. In a statement, an empty database is the current one
 */
public record Grant(Privilege privilege, List<String> path) {
    public static Grant of(Privilege privilege, String... path) {
        return new Grant(privilege, List.of(path));
    }

    public Grant in(String currentDatabase) {
        return path.isEmpty() || !path.get(0).isEmpty()
                ? this
                : new Grant(
                        privilege,
                        Stream.concat(Stream.of(currentDatabase), path.stream().skip(1))
                                .toList());
    }

    /** What it allows. A group stands only for those of its privileges that apply to the path. */
    public Set<Privilege> leaves() {
        return privilege.takesName() ? privilege.leaves() : privilege.leavesAt(path.size());
    }

    public Optional<String> column() {
        return path.stream().skip(2).findFirst();
    }

    /** What follows ON. */
    public String target() {
        Stream<String> names = Stream.concat(path.stream().map(SqlQuoting::name), Stream.of("*", "*"));
        return names.limit(privilege.takesName() ? 1 : 2).collect(Collectors.joining("."));
    }

    @Override
    public String toString() {
        return privilege
                + column().map(name -> "(" + SqlQuoting.name(name) + ")").orElse("") + " ON " + target();
    }
}
