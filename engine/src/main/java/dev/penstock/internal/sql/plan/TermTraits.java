package dev.penstock.internal.sql.plan;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the value of a term depends on.
 *
 * @param variables the ids of the variables that it reads and does not bind itself
 * @param isVolatile whether evaluating it twice may give two values
 * @param isOrderSensitive whether it calls a window function, or an aggregate that depends on the order of its rows
 */
public record TermTraits(Set<Long> variables, boolean isVolatile, boolean hasSubquery, boolean isOrderSensitive) {
    static final TermTraits NONE = new TermTraits(Set.of(), false, false, false);

    public static TermTraits of(List<? extends Term> terms, boolean isVolatile) {
        Set<Long> variables = new HashSet<>();
        boolean anyVolatile = isVolatile;
        boolean hasSubquery = false;
        boolean isOrderSensitive = false;
        for (Term term : terms) {
            TermTraits traits = term.traits();
            variables.addAll(traits.variables);
            anyVolatile |= traits.isVolatile;
            hasSubquery |= traits.hasSubquery;
            isOrderSensitive |= traits.isOrderSensitive;
        }
        return new TermTraits(variables, anyVolatile, hasSubquery, isOrderSensitive);
    }

    public boolean isConstant() {
        return variables.isEmpty() && !isVolatile;
    }
}
