package dev.penstock.internal.analyze;

import dev.penstock.internal.plan.Relation.Assignment;
import dev.penstock.internal.plan.Term.Variable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Gives each distinct expression one variable, so that it is computed once. */
final class Assignments {
    private final Map<String, Assignment> byIdentity = new LinkedHashMap<>();

    Variable add(Resolved resolved) {
        return byIdentity
                .computeIfAbsent(resolved.identity(), unused -> Assignment.of(resolved.term()))
                .variable();
    }

    Optional<Variable> find(String identity) {
        return Optional.ofNullable(byIdentity.get(identity)).map(Assignment::variable);
    }

    Set<String> identities() {
        return byIdentity.keySet();
    }

    List<Assignment> list() {
        return List.copyOf(byIdentity.values());
    }
}
