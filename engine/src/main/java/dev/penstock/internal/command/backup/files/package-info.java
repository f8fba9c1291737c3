/** The places that hold the files of backups: the config's directory, and S3. */
@NullMarked
package dev.penstock.internal.command.backup.files;

import org.jspecify.annotations.NullMarked;
