package dev.penstock.internal.format;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.schema.SchemaSources;
import java.util.List;

/** What a format makes a {@link Decoder} from. */
public record DecoderContext(
        List<InputField> fields, Settings settings, ExpressionReader expressions, SchemaSources schemas) {}
