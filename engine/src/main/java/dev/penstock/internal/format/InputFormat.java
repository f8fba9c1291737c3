package dev.penstock.internal.format;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.schema.SchemaSources;
import java.util.List;

/** A format that rows can be read from. */
public interface InputFormat {
    Decoder decoder(List<InputField> fields, Settings settings, ExpressionReader expressions, SchemaSources schemas);
}
