package dev.penstock.internal.sql.function;

import dev.penstock.internal.sql.plan.Term;
import java.util.List;

/** A lambda that the user wrote. Its body has a type only once the function says what its parameters are. */
public interface LambdaArgument {
    int parameterCount();

    Term apply(List<Term> parameters);
}
