"""Stepping through the presets of a talk. The neighbours are solved ahead, so each appears whole and at once."""

from functools import partial

from PySide6.QtCore import QObject

from lab.experiments import experiment_of, solve
from lab.files.document import Document, same_answer
from lab.results.result import Result
from lab.scene.model import Scene
from widgets.files.library import Library
from widgets.state.background_solver import BackgroundSolver
from widgets.state.session import Session

NEIGHBOURS = (1, -1, 2)


class Deck(QObject):
    def __init__(self, session: Session, library: Library) -> None:
        super().__init__(session)
        self._session, self._library, self._background = session, library, BackgroundSolver(session, patient=True)
        self._solved: dict[Document, tuple[Scene, Result | None]] = {}
        session.editing.leaving.connect(self._keep_result)
        session.editing.opened.connect(self._look_ahead)
        self._look_ahead()

    @property
    def prepared(self) -> bool:
        return all(result for _, result in self._solved.values())

    def step(self, by: int) -> None:
        if document := self._neighbour(by):
            scene, result = self._solved.get(document, (document.scene, None))
            if result:
                self._session.results.remember(scene, result)
            self._library.show(document)

    def _neighbour(self, by: int) -> Document | None:
        documents = self._library.documents
        place = documents.index(self._session.editing.document) + by
        return documents[place] if 0 <= place < len(documents) else None

    def _keep_result(self) -> None:
        session = self._session
        if not (session.results.busy or session.results.fault):
            self._solved[session.editing.document] = session.editing.scene, session.results.result

    def _look_ahead(self) -> None:
        near = [document for document in map(self._neighbour, NEIGHBOURS) if document]
        self._solved = {document: held for document, held in self._solved.items() if document in near}
        for document in near:
            if document not in self._solved or not same_answer(self._solved[document][0], document.scene):
                self._solved[document] = held = document.scene, None
                self._background.start(
                    partial(solve, document.scene, vars(experiment_of(document.scene).result()).keys()),
                    partial(self._store, document, document.scene),
                    partial(lambda document, held: self._solved.get(document) is held, document, held),
                )

    def _store(self, document: Document, scene: Scene, result: Result) -> None:
        if document in self._solved:
            self._solved[document] = scene, result
