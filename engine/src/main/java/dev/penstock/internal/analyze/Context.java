package dev.penstock.internal.analyze;

import dev.penstock.internal.function.Environment;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What the analyzer needs from the rest of the engine: tables, settings and the statement's time. */
public interface Context extends Environment {
    /** The name must include its database. */
    Input open(TableName table, boolean isFinal);

    /** Empty if the name is not that of an ordinary view. */
    Optional<Input> openView(TableName view, Supplier<Map<String, Term>> parameters);

    Input openTopic(TopicCall call);

    Context with(SettingsClause settings);
}
