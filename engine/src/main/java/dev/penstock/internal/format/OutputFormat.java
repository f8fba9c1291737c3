package dev.penstock.internal.format;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.schema.SchemaSources;
import java.io.OutputStream;
import java.util.List;

/** A format that results can be written in. */
public interface OutputFormat {
    /** The canonical name, whichever alias was asked for. */
    String name();

    String contentType();

    Encoder encoder(List<Field> fields, Settings settings, OutputStream output, SchemaSources schemas);
}
