from .arrays import PairedArrays as PairedArrays
from .calls import Calls as Calls
from .calls import JoinedCalls as JoinedCalls
from .join import CallJoin as CallJoin
from .join import join_calls as join_calls
