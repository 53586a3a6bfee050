# Confines a command on Linux. Node cannot make the system calls that this takes; Perl can, and Linux systems have it.
# What to allow is decided in src/workspace/sandbox/. These files only carry it out, and load no module but `strict`.
#
#   confine.pl probe                   fails if namespaces cannot be had
#   confine.pl hold                    makes a run's namespaces, prints a process id, and lasts until its input ends
#   confine.pl OPTION... -- COMMAND    runs a command, and ends all that it started when descriptor 3 is closed
#
# Each option is a name and one value, and may be repeated. The module that reads an option describes it.
use strict;
BEGIN { unshift @INC, __FILE__ =~ s{/[^/]+$}{}r }
use Landlock;
use Linux;
use Namespaces;
use Supervisor;
use WriteLog;

# The sandbox's own failures get an exit code that commands hardly use, as those of `env` and `timeout` do.
$SIG{__DIE__} = sub { print STDERR "Keyhole's sandbox failed: $_[0]"; exit 125 };

Namespaces::probe() if $ARGV[0] eq 'probe';
Namespaces::hold() if $ARGV[0] eq 'hold';

my %options;
while ((my $name = shift @ARGV) ne '--') { push @{ $options{$name} }, shift @ARGV }
my @command = @ARGV;
# Otherwise `pkill -f server.py` would find the command's words here, and end its supervisor.
$0 = 'keyhole-sandbox';

WriteLog::configure(\%options);
my $has_namespaces = exists $options{enter};
Namespaces::enter(\%options) if $has_namespaces;

# The supervisor outlives a command that leaves a server running, so the exit status comes back through a pipe.
pipe my $status_reader, my $status_writer or die "pipe: $!\n";
if (Linux::fork_or_die()) {
  close $status_writer;
  wait if $has_namespaces;
  my $status = <$status_reader> // 9;
  kill $status & 127, $$ if $status & 127;
  exit($status & 127 ? 128 + ($status & 127) : $status >> 8);
}

if ($has_namespaces) {
  # This makes the supervisor a child of the namespace's process 1. A container's own may never reap it.
  exit if Linux::fork_or_die();
  Namespaces::mount_all(\%options);
}
Supervisor::run(
  \%options,
  is_required => !$has_namespaces,
  on_exit => sub { print $status_writer $_[0]; close $status_writer },
  start => sub {
    Landlock::restrict(\%options) unless $has_namespaces;
    Linux::drop_privileges();
    exec { $command[0] } @command or die "$command[0]: $!\n";
  },
);
