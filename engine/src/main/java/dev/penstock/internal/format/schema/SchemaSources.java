package dev.penstock.internal.format.schema;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import java.nio.file.Path;

/** Gives formats access to a node's schema files and schema registries. It is thread-safe. */
public final class SchemaSources {
    /** A schema of real use has some kilobytes. */
    static final int MAXIMUM_MEBIBYTES = 8;

    static final int MAXIMUM_BYTES = MAXIMUM_MEBIBYTES << 20;

    private final SchemaFiles files;
    private final BoundedHttp http = new BoundedHttp();
    private volatile SchemaRegistry.Caches caches = new SchemaRegistry.Caches();

    public SchemaSources(Path directory) {
        files = new SchemaFiles(directory);
    }

    public SchemaFiles files() {
        return files;
    }

    /** The registry that the settings name. */
    public SchemaRegistry registry(Settings settings) {
        return new SchemaRegistry(RegistryAddress.parse(settings.get(FormatSettings.REGISTRY_URL)), http, caches);
    }

    /** For a registry that was rebuilt, and gives its ids to other schemas. Files are never served stale. */
    public synchronized void dropCache() {
        SchemaRegistry.Caches old = caches;
        caches = new SchemaRegistry.Caches();
        old.drop();
    }
}
