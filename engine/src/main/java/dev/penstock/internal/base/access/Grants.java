package dev.penstock.internal.base.access;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A set of privileges on databases, tables and columns. A path holds what its longest prefix among the nodes holds, so
 * a partial revoke is a node that holds less than its parent.
 *
 * @param nodes each after its prefixes, and none that holds just what it would inherit
 */
public record Grants(List<Node> nodes) {
    /** Orders paths by their names, with a prefix first. */
    public static final Comparator<Iterable<String>> PATH_ORDER =
            Comparators.lexicographical(Comparator.<String>naturalOrder());

    public static final Grants NONE = new Grants(List.of());
    public static final Grants ALL = of(Grant.of(Privilege.ALL));

    /** The path is as in a {@link Grant}, and no privilege is a group. */
    public record Node(List<String> path, Set<Privilege> privileges) {}

    public static Grants of(Grant... grants) {
        return of(List.of(grants));
    }

    public static Grants of(List<Grant> grants) {
        return grants.stream()
                .map(grant -> new Grants(List.of(new Node(grant.path(), grant.leaves()))))
                .reduce(NONE, Grants::plus);
    }

    public Grants plus(Grants other) {
        return nodes.isEmpty() ? other : combine(other, Sets::union);
    }

    public Grants minus(Grants other) {
        return combine(other, Sets::difference);
    }

    public Grants intersect(Grants other) {
        return combine(other, Sets::intersection);
    }

    /** Changes what each path holds. */
    public Grants map(UnaryOperator<Set<Privilege>> change) {
        return combine(NONE, (own, unused) -> change.apply(own));
    }

    private Grants combine(Grants other, BinaryOperator<Set<Privilege>> operator) {
        Set<List<String>> paths = new TreeSet<>(PATH_ORDER);
        Stream.concat(nodes.stream(), other.nodes.stream()).forEach(node -> paths.add(node.path()));
        List<Node> combined = new ArrayList<>();
        for (List<String> path : paths) {
            Set<Privilege> held = Sets.immutableEnumSet(operator.apply(at(path), other.at(path)));
            if (!held.equals(new Grants(combined).at(path))) {
                combined.add(new Node(path, held));
            }
        }
        return new Grants(List.copyOf(combined));
    }

    /** What holds at a path, and below it unless a longer path says otherwise. */
    public Set<Privilege> at(List<String> path) {
        for (int length = path.size(); length >= 0; length--) {
            int index =
                    Collections.binarySearch(Lists.transform(nodes, Node::path), path.subList(0, length), PATH_ORDER);
            if (index >= 0) {
                return nodes.get(index).privileges();
            }
        }
        return Set.of();
    }

    /** What the path holds and its parent does not. */
    public Set<Privilege> addedAt(List<String> path) {
        return Sets.difference(at(path), above(path));
    }

    /** What the path's parent holds and the path does not. */
    public Set<Privilege> removedAt(List<String> path) {
        return Sets.difference(above(path), at(path));
    }

    private Set<Privilege> above(List<String> path) {
        return path.isEmpty() ? Set.of() : at(path.subList(0, path.size() - 1));
    }

    /** Whether the grant holds for its path and for everything in it. */
    public boolean covers(Grant grant) {
        Set<Privilege> needed = grant.leaves();
        return within(grant.path()).allMatch(held -> held.containsAll(needed));
    }

    /** Whether the grant holds for its path or for anything in it. */
    public boolean touches(Grant grant) {
        Set<Privilege> needed = grant.privilege().leaves();
        return within(grant.path()).anyMatch(held -> held.containsAll(needed));
    }

    private Stream<Set<Privilege>> within(List<String> path) {
        Stream<Node> below = nodes.stream()
                .filter(node -> node.path().size() > path.size()
                        && node.path().subList(0, path.size()).equals(path));
        return Stream.concat(Stream.of(at(path)), below.map(Node::privileges));
    }

    /** One of the grants, for an error to name. */
    public Optional<Grant> first() {
        return nodes.stream()
                .findFirst()
                .map(node -> new Grant(
                        Privilege.summarize(node.privileges(), node.path().size())
                                .get(0),
                        node.path()));
    }
}
