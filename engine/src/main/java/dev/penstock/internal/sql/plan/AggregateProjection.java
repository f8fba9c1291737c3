package dev.penstock.internal.sql.plan;

import dev.penstock.internal.sql.plan.Term.Variable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A projection that holds keys and aggregate states for some parts of a table. */
public interface AggregateProjection {
    /**
     * Together, the two stand for each row of the table that may pass a condition exactly once.
     *
     * @param otherRows those of the parts whose projection is not read, under the variables of the table's scan
     */
    record Split(Relation groups, Optional<Relation> otherRows) {}

    List<ProjectionColumn> columns();

    /**
     * Empty if the projection would spare too little in every part.
     *
     * @param variables the columns to read, by their index
     */
    Optional<Split> read(ScanCondition condition, Map<Integer, Variable> variables);
}
