/** BACKUP, which reads one snapshot, and RESTORE, which is one commit. */
@NullMarked
package dev.penstock.internal.command.backup;

import org.jspecify.annotations.NullMarked;
