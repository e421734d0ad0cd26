from uuid import UUID

from rest_framework.views import APIView

from accounts.principal import Principal
from memory import writing
from memory.changes import editing, undo
from memory.changes.feedback import Feedback, give_feedback
from memory.reading import timeline
from memory.reading.listing import MemoryListing, get_memory, list_memories
from memory.reading.records import Memory
from memory.writing.keeping import Keeping, keep
from teamlore.api.endpoint import endpoint
from teamlore.api.paging import LinkedPage


class MemoryList(LinkedPage[Memory]):
    pass


class MemoriesView(APIView):
    @endpoint("list_memories", {200: MemoryList}, query=MemoryListing, for_subjects=True)
    def get(self, principal: Principal, listing: MemoryListing) -> MemoryList:
        """List memories, newest first. Without `status`, those in use: active and pending."""
        return MemoryList.of(list_memories(principal, listing), self.request)

    @endpoint(
        "remember",
        {201: writing.Written, 200: writing.Written},
        body=Keeping,
        idempotent=True,
        for_subjects=True,
    )
    def post(self, principal: Principal, new: Keeping) -> tuple[int, writing.Written]:
        """Save a memory, recallable on return. A duplicate gives 200 and the existing memory."""
        written = keep(principal, new)
        return 201 if written.outcome == "created" else 200, written


class BatchView(APIView):
    @endpoint(
        "remember_batch",
        {201: writing.WrittenBatch, 200: writing.WrittenBatch},
        body=writing.NewBatch,
        idempotent=True,
        for_subjects=True,
    )
    def post(self, principal: Principal, new: writing.NewBatch) -> tuple[int, writing.WrittenBatch]:
        """Save up to 100 memories, all or none. It gives 200 if every one was a duplicate."""
        batch = writing.remember_batch(principal, new)
        return 201 if any(one.outcome == "created" for one in batch.results) else 200, batch


class MemoryView(APIView):
    @endpoint("get_memory", {200: Memory}, for_subjects=True)
    def get(self, principal: Principal, id: UUID) -> Memory:
        """Get a memory in any status."""
        return get_memory(principal, id)

    @endpoint(
        "edit_memory",
        {200: editing.Edited},
        body=editing.MemoryEdit,
        idempotent=True,
        for_subjects=True,
    )
    def patch(self, principal: Principal, edit: editing.MemoryEdit, id: UUID) -> editing.Edited:
        """Change the given fields. The id stays, and the earlier content is kept as a version."""
        return editing.edit_memory(principal, id, edit)

    @endpoint("forget_memory", {200: Memory}, idempotent=True, for_subjects=True)
    def delete(self, principal: Principal, id: UUID) -> Memory:
        """Forget a memory. It can be restored."""
        return editing.forget_memory(principal, id)


class RestoreView(APIView):
    @endpoint("restore_memory", {200: Memory}, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, id: UUID) -> Memory:
        """Bring back a memory that was forgotten, superseded or archived."""
        return editing.restore_memory(principal, id)


class ArchiveView(APIView):
    @endpoint("archive_memory", {200: Memory}, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, id: UUID) -> Memory:
        """Put a memory aside now, as fading would in time."""
        return editing.archive_memory(principal, id)


class FeedbackView(APIView):
    @endpoint("give_feedback", {200: Memory}, body=Feedback, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, feedback: Feedback, id: UUID) -> Memory:
        """Say whether a memory was helpful, irrelevant or wrong."""
        return give_feedback(principal, id, feedback)


class HistoryView(APIView):
    @endpoint("get_history", {200: timeline.History}, for_subjects=True)
    def get(self, principal: Principal, id: UUID) -> timeline.History:
        """A memory's events, earlier versions and sources."""
        return timeline.get_history(principal, id)


class UndoView(APIView):
    @endpoint("undo_change", {200: undo.Undone}, idempotent=True, for_subjects=True)
    def post(self, principal: Principal, id: UUID) -> undo.Undone:
        """Undo a change, for each of its memories that has not changed again since."""
        return undo.undo(principal, id)
