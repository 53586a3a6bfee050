# Notes which of the tree's files a command changes, so that the journal can tell them from what the user saves
# meanwhile. src/workspace/sandbox/write-log.ts reads the records, and describes them.
#
#   log FILE, tree FOLDER
package WriteLog;
use strict;
use Linux;

my ($log, $tree, $last_look);
# The files that the command may still be writing: the time of each before it began, and when that was.
my %unsettled;

sub configure {
  my ($options) = @_;
  return unless $options->{log};
  $tree = $options->{tree}[0];
  open $log, '>>', $options->{log}[0] or die "$options->{log}[0]: $!\n";
}

sub append { syswrite $log, "@_\0" if $log }

sub give_up { append('unwatched', 0, '') }

sub record {
  my ($path, $is_moved_folder) = @_;
  return unless $log && index($path, "$tree/") == 0;
  return append('folder', 0, $path) if $is_moved_folder;
  my $modified = Linux::modified_at($path);
  append('begin', $modified, $path) unless $unsettled{$path};
  $unsettled{$path} = [$modified, now()];
}

sub is_waiting { scalar %unsettled }

# Notes the time of each file that the command has finished with. A later time is then someone else's doing.
sub settle {
  my ($at_once) = @_;
  return unless %unsettled && ($at_once || now() - $last_look >= 0.02);
  $last_look = now();
  for my $path (keys %unsettled) {
    my ($before, $since) = @{ $unsettled{$path} };
    # A call that was let through may not have been made yet, if the machine is busy.
    my $has_happened = $last_look - $since > (Linux::modified_at($path) == $before ? 0.5 : 0.02);
    next unless $at_once || ($has_happened && !is_open_for_writing($path));
    append('end', Linux::modified_at($path), $path);
    delete $unsettled{$path};
  }
}

# The kernel grants a read lease only on a file that nobody has open for writing.
sub is_open_for_writing {
  my ($O_NONBLOCK, $F_SETLEASE, $F_RDLCK) = (04000, 1024, 0);
  return 0 unless lstat $_[0] && -f _;
  sysopen my $file, $_[0], $O_NONBLOCK or return 1;
  return !fcntl $file, $F_SETLEASE, $F_RDLCK;
}

sub now {
  Linux::attempt('clock_gettime', my $CLOCK_MONOTONIC = 1, my $time = "\0" x 16);
  my ($seconds, $nanoseconds) = unpack 'q q', $time;
  return $seconds + $nanoseconds / 1e9;
}

1;
