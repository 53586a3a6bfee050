# Runs a command under a seccomp filter, which pauses each call that would change a file or open a connection until
# Guard.pm has answered it. The supervisor also adopts the command's orphans, so that none outlives it.
package Supervisor;
use strict;
use Guard;
use Linux;
use WriteLog;

my $LIFELINE = 3;
my ($POLLIN, $WNOHANG) = (1, 1);

sub run {
  my ($options, %how) = @_;
  Guard::configure($options);
  Linux::call('prctl', my $PR_SET_CHILD_SUBREAPER = 36, 1);
  my ($AF_UNIX, $SOCK_STREAM) = (1, 1);
  socketpair my $ours, my $theirs, $AF_UNIX, $SOCK_STREAM, 0 or die "socketpair: $!\n";

  my $command = Linux::fork_or_die();
  if ($command == 0) {
    # A process can have one supervisor, and some containers have taken that place.
    my $listener = install_filter();
    die "seccomp: $!\n" if !defined $listener && $how{is_required};
    Linux::pass_descriptor('sendmsg', $theirs, $listener) if defined $listener;
    $how{start}->();
  }
  close $theirs;
  # Keyhole ends a command by killing its process group, and then there is still tidying to do.
  setpgrp;
  $SIG{$_} = 'IGNORE' for qw(IO PIPE TERM);
  open STDOUT, '>', '/dev/null';
  open STDERR, '>', '/dev/null';
  my $listener = Linux::pass_descriptor('recvmsg', $ours);
  WriteLog::give_up() unless defined $listener;
  serve($command, $listener // -1, $how{on_exit});
  end_descendants();
  WriteLog::settle('at once');
  exit;
}

# Returns when the last process has ended, or Keyhole has let go.
sub serve {
  my ($command, $listener, $on_exit) = @_;
  my $ending = Linux::call('pidfd_open', $command);
  for (;;) {
    my %events = Linux::poll(WriteLog::is_waiting() ? 20 : 500, $LIFELINE, $listener, $ending);
    return if $events{$LIFELINE};
    if ($events{$listener} & $POLLIN) { answer($listener) }
    elsif ($events{$listener}) { $listener = -1 }
    WriteLog::settle();
    while (my $ended = waitpid -1, $WNOHANG) {
      return if $ended < 0;
      next if $ended != $command;
      $on_exit->($?);
      $ending = -1;
    }
  }
}

sub answer {
  my ($listener) = @_;
  my ($RECEIVE, $SEND, $CONTINUE) = (0xc0502100, 0xc0182101, 1);
  Linux::attempt('ioctl', $listener, $RECEIVE, my $notice = "\0" x 80) // return;
  my ($id, $process, $number, @arguments) = unpack 'Q L x4 l x12 q6', $notice;
  my $error = Guard::objection($process, $number, @arguments);
  Linux::attempt('ioctl', $listener, $SEND, my $reply = pack 'Q q l L', $id, 0, -$error, $error ? 0 : $CONTINUE);
}

# The children of a process that is killed become ours, so this goes on until there are none.
sub end_descendants {
  do {
    open my $children, '<', "/proc/$$/task/$$/children" or return;
    kill 'KILL', split ' ', <$children>;
  } while (wait > 0);
}

# Returns the descriptor on which the paused calls arrive.
sub install_filter {
  my ($ALLOW, $NOTIFY, $NO_SUCH_CALL) = (0x7fff0000, 0x7fc00000, 0x50000 | 38);
  my $step = sub { pack 'S C C L', @_ };
  my $load = sub { $step->(0x20, 0, 0, $_[0]) };
  my $return = sub { $step->(0x06, 0, 0, $_[0]) };
  my $if_equal = sub { my $value = shift; ($step->(0x15, 0, scalar @_, $value), @_) };
  my $if_any_bit = sub { my $bits = shift; ($step->(0x45, 0, scalar @_, $bits), @_) };

  my @steps = $load->(0);
  # These could open a file unseen. Programs that try them fall back on the older calls.
  push @steps, $if_equal->(Linux::number($_), $return->($NO_SUCH_CALL)) for qw(openat2 io_uring_setup);
  for (Guard::watched_calls()) {
    my ($number, $argument, $bits) = @$_;
    my @verdict = $return->($NOTIFY);
    @verdict = ($load->(16 + 8 * $argument), $if_any_bit->($bits, @verdict), $return->($ALLOW)) if $bits;
    push @steps, $if_equal->($number, @verdict);
  }
  my $program = join '', $load->(4), $if_equal->($Linux::ARCHITECTURE, @steps), $return->($ALLOW);
  my $filter = pack 'S x6 P', length($program) / 8, $program;

  Linux::forbid_new_privileges();
  my ($SET_MODE_FILTER, $NEW_LISTENER, $WAIT_KILLABLE_RECV) = (1, 8, 32);
  return Linux::attempt('seccomp', $SET_MODE_FILTER, $NEW_LISTENER | $WAIT_KILLABLE_RECV, $filter)
    // Linux::attempt('seccomp', $SET_MODE_FILTER, $NEW_LISTENER, $filter);
}

1;
