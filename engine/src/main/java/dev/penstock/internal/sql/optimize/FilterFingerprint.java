package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Describes the filters over a scan as a list of plain values. Two queries with equal lists and equal settings pass the same
 * rows of a file. A kernel is described by the call around it, which has the function's name and all its arguments.
 */
final class FilterFingerprint {
    private static final int MOST_VALUES = 20_000;

    private final List<Object> values = new ArrayList<>();
    private final Map<Long, Field> columns = new HashMap<>();
    private final Map<Long, Term> definitions = new HashMap<>();
    private final Map<Long, Integer> parameters = new HashMap<>();

    /** Terms share their arguments, so each is described once and then referred to by its number. */
    private final IdentityHashMap<Term, Integer> described = new IdentityHashMap<>();

    private boolean isRepeatable = true;

    private FilterFingerprint() {}

    /**
     * Empty if a later query could pass other rows, or if the filters are too large to keep.
     *
     * @param steps the filters and projections above the scan, from the lowest up
     */
    static Optional<List<Object>> of(PartScan scan, List<Relation> steps) {
        FilterFingerprint fingerprint = new FilterFingerprint();
        scan.variables()
                .forEach((index, variable) ->
                        fingerprint.columns.put(variable.id(), scan.fields().get(index)));
        for (Relation step : steps) {
            step.assignments().forEach(fingerprint::define);
            if (step instanceof Filter filter) {
                fingerprint.describe(filter.condition());
            }
        }
        return Optional.of(fingerprint.values).filter(unused -> fingerprint.isRepeatable);
    }

    /** A variable that gets a new value would mean two things in one description. */
    private void define(Assignment assignment) {
        long id = assignment.variable().id();
        if (!(assignment.term() instanceof Variable source && source.id() == id)) {
            isRepeatable &= !columns.containsKey(id) && definitions.put(id, assignment.term()) == null;
        }
    }

    private void describe(Term term) {
        isRepeatable &= values.size() < MOST_VALUES;
        if (!isRepeatable) {
            return;
        }
        Integer earlier = described.putIfAbsent(term, described.size());
        if (earlier != null) {
            values.add(earlier);
            return;
        }
        values.addAll(List.of(term.getClass(), term.type(), term.children().size()));
        if (term instanceof Variable variable) {
            describeVariable(variable.id());
        } else if (term instanceof Constant constant) {
            isRepeatable &= !(constant.value() instanceof List<?> list && list.size() > MOST_VALUES);
            values.add(constant);
        } else if (term instanceof Template template) {
            values.add(template.sql());
        } else if (term instanceof Term.KernelCall call) {
            values.add(call.kernel().getClass());
        } else if (term instanceof Lambda lambda) {
            lambda.parameters().forEach(parameter -> parameters.putIfAbsent(parameter.id(), parameters.size()));
        } else if (term instanceof Call call) {
            isRepeatable &= BuiltInFunctions.TABLE.find(call.name()).stream()
                    .noneMatch(row -> row.has(FunctionDefinition.Option.NONDETERMINISTIC));
            values.add(call.name());
        }
        term.children().forEach(this::describe);
    }

    private void describeVariable(long id) {
        Term definition = definitions.get(id);
        Object known = columns.containsKey(id) ? columns.get(id) : parameters.get(id);
        if (definition != null) {
            describe(definition);
        } else if (known != null) {
            values.add(known);
        } else {
            // It belongs to an outer query.
            isRepeatable = false;
        }
    }
}
